-- A row is listed once, however often its file is loaded, and not again once it was cleared or dismissed.
insert into books.rejects (since, id, source, line, reason, text, cluster, job_id, submit)
with listed as (from books.rejects where load = 0 or load not in (select load from books.undone))
select $1, (from books.last_listed) + row_number() over (order by id), * exclude (id)
from staged() new
anti join listed using (source, line, text)
anti join (from listed where not books.live(since, until) and text <> '') ended using (cluster, text)
order by 2
