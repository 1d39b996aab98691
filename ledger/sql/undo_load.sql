-- The parameters are a table, its key, a load and the batch. Each row that the load replaced comes back.
insert into %[1]s
select old.* replace (%[4]d as since, 2147483647 as until)
from %[1]s old semi join (from %[1]s where load = %[3]d and until = 2147483647) using (%[2]s)
where load = 0 or load not in (select load from books.undone)
qualify row_number() over (partition by %[2]s order by since desc, load desc) = 1;

update %[1]s set until = %[4]d where load = %[3]d and until = 2147483647
