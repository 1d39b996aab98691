select owner, cluster, node, cores, cpus, mem_mib, gpus, capacity, used, guest_used, idle, down
from books.exact_utilisation join (
    from books.node_periods where quarter = $1 qualify row_number() over (partition by cluster, node, owner order by from_time desc) = 1
) using (cluster, node, quarter, owner)
where quarter = $1 order by 1, 2, 3
