insert into books.node_use_rows
select $1, cluster, node, quarter, owner, guest, sum(cores) as more_cores, sum(gpus) as more_gpus
from (
    select cluster, node, quarter, owner, guest::boolean as guest, cores, gpus from staged()
    union all
    select cluster, node, quarter, owner, guest, -cores, -gpus from books.node_use where $2 and quarter >= $3
)
group by all having more_cores <> 0 or more_gpus <> 0 order by quarter, cluster, node
