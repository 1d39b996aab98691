-- An attempt's second row takes the place of its first.
create or replace view books.attempts as
from books.deliveries where since <= books.as_of()
qualify state <> 'unsure' or coalesce(lead(state) over (partition by kind, quarter, group_name, recipient, pool, invoice order by number), 'unsure') = 'unsure';

-- deliveries: One row for each attempt to mail a statement or a notice to one address
-- deliveries.kind: statement, draft or low-balance
-- deliveries.quarter: The quarter that the message is about
-- deliveries.group_name: The group that the message is about
-- deliveries.recipient: The address
-- deliveries.pool: For a notice, the pool that ran low
-- deliveries.threshold: For a notice, the percentage left at which it was due
-- deliveries.state: sent, failed, or unsure if the attempt was cut off before the server answered
-- deliveries.detail: Why it failed, or what was left out
create or replace view deliveries as
select books.moment(time) as time, kind, quarter, group_name, recipient, nullif(pool, '') as pool, if(pool = '', null, threshold) as threshold,
    state, nullif(detail, '') as detail, who
from books.attempts;
