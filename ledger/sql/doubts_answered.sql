with open as (from books.doubts where books.live(since, until)),
held as (from books.runs where books.live(since, until))
select id from open d where cause = 'runaway' and not exists (
    from held r where r.cluster = d.cluster and r.job_id = d.job_id and unfinished and books.overdue(start, finish, suspended, time_limit))
union all
select id from open d where cause = 'no duplicates' and (select count(*) from held r where r.cluster = d.cluster and r.job_id = d.job_id) <> 1
union all
-- The parameter is the mark of a record without AllocTRES.
select id from open d where cause = 'no memory' and (
    not exists (from held r where r.cluster = d.cluster and start between d.from_time and d.until_time and mem_mib = 0 and doubts & $1 > 0)
    or cluster in (select cluster from books.settings where books.live(since, until) and name = 'allocates memory' and value = 'false'))
