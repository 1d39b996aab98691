-- The clusters that have a job within a span, or that Slurm was asked about for it.
select cluster from books.runs where books.live(since, until) and submit < $2 and greatest(finish, submit + 1) > $1
union
select cluster from books.coverage where from_time < $2 and until_time > $1
