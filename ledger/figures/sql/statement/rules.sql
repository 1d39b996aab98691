select group_name, rule, text, jobs
from (
    select group_name, rule, count(distinct (cluster, job_id_raw)) as jobs from books.charges
    where books.live(since, until) and quarter = $1 and books.priced_by_rule(rule, amount, cores, memory) group by all
) join (
    select name as rule, string_agg(text, ' Or: ' order by text) as text from books.rules where books.live(since, until) and quarter = $1 group by name
) using (rule)
order by group_name, rule
