select group_name, pool, (sum(added) over so_far)::bigint, (sum(used) over so_far)::bigint
from (
    select group_name, pool, since, sum(if(books.is_use(kind) and quarter = posted, -amount, 0)) as used, sum(amount) + used as added
    from books.totals where posted = ? and since <= books.as_of() group by group_name, pool, since
)
window so_far as (partition by group_name, pool order by since)
qualify added > 0
