package duck

import (
	"context"
	"fmt"
)

// Labels numbers the distinct rows of a table whose first column is "label". It caches them, so it serves one transaction.
type Labels[K comparable] struct {
	Table Table[K]
	known map[K]int64
}

const mostCached = 200_000

// Number sets the label of each of n rows, and adds the labels that the table lacks.
func (l *Labels[K]) Number(ctx context.Context, c *Conn, n int, row func(int) (K, *int64)) error {
	if l.known == nil || len(l.known) > mostCached {
		l.known = map[K]int64{}
	}
	var missing []K
	var waiting []int
	asked := map[K]bool{}
	for i := range n {
		key, label := row(i)
		if *label = l.known[key]; *label == 0 {
			if waiting = append(waiting, i); !asked[key] {
				asked[key], missing = true, append(missing, key)
			}
		}
	}
	if len(missing) == 0 {
		return nil
	}
	labels, err := l.add(ctx, c, missing)
	if err != nil {
		return err
	}
	for i, key := range missing {
		l.known[key] = labels[i]
	}
	for _, i := range waiting {
		key, label := row(i)
		*label = l.known[key]
	}
	return nil
}

func (l *Labels[K]) add(ctx context.Context, c *Conn, keys []K) ([]int64, error) {
	place := int64(0)
	numbered := Table[K]{Columns: append([]Column[K]{Derived("place", func(*K) int64 { place++; return place })}, l.Table.Columns...)}
	defer c.Stage(numbered.Batch(keys))()
	return Values[int64](ctx, c, fmt.Sprintf(`
		insert into %[1]s (label, %[2]s)
		select (select coalesce(max(label), 0) from %[1]s) + row_number() over (order by place), %[2]s from staged() anti join %[1]s using (%[2]s) order by 1;
		select min(label) from staged() join %[1]s using (%[2]s) group by place order by place`, l.Table.Name, l.Table.Names()))
}
