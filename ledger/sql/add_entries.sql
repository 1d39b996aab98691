-- The parameters are the batch, the query, and the last total before its own.
insert into books.entry_rows
select %d, total, run, due.amount from (%s
) due join books.total_rows using (kind, quarter, group_name, pool, cause) where total > %d and due.amount <> 0
