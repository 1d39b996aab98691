-- accounts: The latest account tree, and the users of each account
-- accounts.user_name: Null in the account's own row
-- accounts.parent: The account above this one, where known
-- accounts.shares: Fair-share shares
create or replace view accounts as
select cluster, account, nullif(user_name, '') as user_name, nullif(parent, '') as parent, shares from books.associations
where books.live(since, until) qualify from_time = max(from_time) over (partition by cluster, account, user_name);

-- groups: One row for each group of the site file, and for each account that pays for itself
-- groups.name: The name that it has today
-- groups.labels: Such as labels['college']; null for a label that it lacks
-- groups.leaders: Slurm user names
-- groups.formerly: The names that it has had
-- groups.listed: Whether the site file has it
create or replace view groups as
with every as (
    select group_name, true as listed from books.groups where books.live(since, until)
    union all
    select distinct group_name, false from books.exact_balances
)
select group_name as name,
    coalesce((select map(list(name order by name), list(value order by name)) from books.group_labels l
        where l.group_name = g.group_name and books.live(since, until)), map {}::map(text, text)) as labels,
    coalesce((select list(user_name order by user_name) from books.leaders l
        where l.group_name = g.group_name and books.live(since, until)), []) as leaders,
    coalesce((select list(former order by former) from books.renamed where today = g.group_name), []) as formerly,
    listed
from (select group_name, bool_or(listed) as listed from every group by group_name) g;

-- awards: One row for each award with dates of its own: used + expired + remaining = amount
-- awards.name: Its name in the site file or the awards file
-- awards.from_time: Its first moment
-- awards.until_time: The first moment after it
-- awards.amount: The whole award, in the pool's unit
-- awards.used: What use has drawn on it
-- awards.expired: What was left when it ended
-- awards.remaining: What can still be used
create or replace view awards as
select group_name, pool, name, books.moment(a.from_time) as from_time, books.moment(a.until_time) as until_time,
    books.hours(a.amount) as amount, books.hours(a.used) as used, books.hours(a.expired) as expired,
    books.hours((a.amount - a.used - a.expired)) as remaining,
    (select arg_max(unit, quarter) from books.units u where u.pool = a.pool) as unit
from books.awards a where books.live(since, until);
