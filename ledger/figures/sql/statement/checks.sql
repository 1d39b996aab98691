-- The parameters are the quarter, and the doubts about memory and about times.
with span as (from books.quarter_spans where quarter = $1),
charged as not materialized (from books.charges where books.live(since, until) and quarter = $1),
ran as (
    select count(*) filter (unfinished and not books.overdue(start, finish, suspended, time_limit)) as unfinished,
        count(*) filter (unfinished and books.overdue(start, finish, suspended, time_limit)) as overdue,
        count(*) filter (doubts & $2 <> 0) as memory, count(*) filter (doubts & $3 <> 0) as times,
        count(*) filter (not unfinished and cpu_millis = 0 and finish - start >= 600) as unmeasured
    from books.runs where books.live(since, until) and run in (select run from charged)
)
select name, count, effect, remedy from (values
    (1, 'Rows set aside', (select count(*) from books.rejects, span where books.live(since, until) and submit < until_time),
        'Their jobs are not charged.', 'corehours rejects'),
    (2, 'Runs on nodes of unknown size', (select count(distinct run) from charged where unknown_size),
        'They are charged their CPUs only.', 'Load a slurm.conf or scontrol show nodes that has the nodes.'),
    (3, 'Owned nodes of unknown size', (select count(distinct (cluster, node)) from books.holdings h anti join (from books.hardware where books.live(since, until)) using (cluster, node), span s
            where books.live(since, until) and group_name <> '' and h.from_time < s.until_time and h.until_time > s.from_time),
        'Their owners have no allocation for them.', 'Check the names in the site file, or load an inventory that has them.'),
    (4, 'Nodes that held more than they have', (select count(*) from books.exact_utilisation where quarter = $1 and idle < -capacity // 1000),
        'Their inventory is too small, or jobs were oversubscribed.', 'select * from node_utilisation where idle < 0'),
    (5, 'Runaway jobs', (select overdue from ran),
        'They are charged to their time limits.', 'sacctmgr show runawayjobs'),
    (6, 'Runs still unfinished', (select unfinished from ran),
        'They are charged as far as they were seen.', 'Load a newer export.'),
    (7, 'Runs with rounded or requested memory', (select memory from ran),
        'Their memory fractions may be slightly off.', 'Export with --noconvert and AllocTRES.'),
    (8, 'Runs with uncertain times', (select times from ran),
        'They lie in the repeated autumn hour, or end at the edge of an export.', 'Export with SLURM_TIME_FORMAT=%s and without --truncate.'),
    (9, 'Runs without measurements', (select unmeasured from ran),
        'Their charges are right, but they get no advice on cores or memory.', 'Export TotalCPU, MaxRSS and NTasks, without -X.'),
    (10, 'Accounts in no group', (select count(distinct group_name) from charged where group_name not in (select group_name from books.groups where books.live(since, until))),
        'Each is billed as a group of its own, and gets no mail.', 'Add them to a [[group]] in the site file.')
) checks(number, name, count, effect, remedy)
order by number
