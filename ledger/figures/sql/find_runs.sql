-- The parameters are a job id, and that id as a number, or -1.
select run from books.run_rows where books.live(since, until) and job_number = $2 and $2 >= 0
union
select run from books.run_rows
where books.live(since, until) and job_text between $1 and $1 || '~'
    and (job_text = $1 or job_text[len($1) + 1] in ('_', '+'))
order by 1
