insert into books.other_use_rows (since, id, time, quarter, group_name, pool, amount, reason, key)
select $1, (select coalesce(max(id), 0) from books.other_use_rows) + row_number() over (order by id), * exclude (id)
from staged() anti join (from books.other_use where books.live(since, until) and key <> '') using (time, group_name, pool, amount, reason, key)
