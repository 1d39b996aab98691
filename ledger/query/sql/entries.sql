-- An entry for no job, such as an allocation, is for no one cluster.
select * replace (coalesce(cluster, 'all') as cluster), round(amount * 3600000)::bigint as milli_core_seconds from entries
