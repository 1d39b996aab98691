-- The times before an inbox's files that no load reaches over: long ones, and those of about a day in which job ids are missing.
with spans as (
    select *, max(until_time) over (partition by cluster order by from_time, until_time rows between unbounded preceding and 1 preceding) as reached
    from books.load_spans where load not in (select load from books.undone)
), gaps as (
    select cluster, reached as from_time, from_time as until_time from spans where inbox and spans.from_time - reached > 20 * 3600
), near as (
    select g.*, job_number, submit from gaps g
    join books.runs r on r.cluster = g.cluster and submit between g.from_time - 86400 and g.until_time + 86400
    where books.live(since, until) and job_number > 0
), ids as (
    select cluster, from_time, max(job_number) filter (submit <= from_time) as low, max(job_number) filter (submit <= until_time) as high,
        min(job_number) filter (submit > until_time) as next, count(distinct job_number) filter (submit > from_time and submit <= until_time) as seen
    from near group by all
)
select 'inbox gap', cluster, '', from_time, until_time from gaps left join ids using (cluster, from_time)
where until_time - from_time > 14 * 86400 or greatest(high, next - 1) - low > seen
order by all
