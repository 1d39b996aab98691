-- The parameters are the columns of a run, the first submit time to look at, and how many to take.
select %[1]s, shares from books.runs r join (
    select cluster, submit, id, max(shares) as shares from (
        select cluster, submit, unnest([job_id_raw, job_id]) as id, shares from books.job_details where books.live(since, until) and submit >= %[2]d
    ) group by all
) d using (cluster, submit)
where books.live(since, until) and submit >= %[2]d and nodes > 1 and id = job_id_raw and shares <> details
order by run limit %[3]d
