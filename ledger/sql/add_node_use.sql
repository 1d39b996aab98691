insert into books.node_use
select $1, cluster, node, quarter, owner, guest, sum(cores) as change
from (
    select cluster, node, quarter, owner, guest::boolean as guest, cores from staged()
    union all
    select cluster, node, quarter, owner, guest, -cores from books.node_use where $2 and quarter >= $3
)
group by all having change <> 0 order by quarter, cluster, node
