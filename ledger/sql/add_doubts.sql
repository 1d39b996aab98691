-- A doubt is raised once, and not again once it was cleared or dismissed.
insert into books.doubts (since, id, source, cause, cluster, job_id, from_time, until_time)
select $1, (from books.last_listed) + row_number() over (order by from_time, job_id), $2, cause, cluster, job_id, from_time, until_time
from staged() anti join (from books.doubts where load = 0 or load not in (select load from books.undone)) using (cause, cluster, job_id, from_time)
