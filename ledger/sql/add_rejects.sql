-- A row is listed once, however often its file is loaded, and not again once it was cleared or dismissed.
insert into books.rejects (since, id, source, line, reason, text, cluster, job_id, submit)
select $1, (select coalesce(max(id), 0) from books.rejects) + row_number() over (order by id), * exclude (id)
from staged() new
anti join books.rejects listed using (source, line, text)
anti join (from books.rejects where not books.live(since, until) and text <> '') ended using (cluster, text)
order by 2
