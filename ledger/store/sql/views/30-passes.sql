-- passes: One row for each pass of the nightly job
-- passes.pass: Its number
-- passes.start_time: When it began
-- passes.end_time: When it ended; null while it runs, or if it was killed
-- passes.outcome: ok, failed or unfinished
-- passes.closed: The quarters that it closed; null for none
-- passes.sent: How many messages it sent
-- passes.failures: What went wrong, one cause a line; null for nothing
-- passes.warnings: What staff should know, one a line, also those that were printed on an earlier night and not again
create or replace view passes as
select pass, books.moment(started) as start_time, books.moment(finished) as end_time,
    case when failures <> '' then 'failed' when finished = 0 then 'unfinished' else 'ok' end as outcome,
    nullif(closed, '') as closed, sent, nullif(failures, '') as failures, nullif(warnings, '') as warnings
from books.passes where books.live(since, until);

-- collections: One row for each pass of the nightly job and cluster that it collected from
-- collections.pass: The pass's number
-- collections.start_time: When the pass began
-- collections.method: slurm or inbox
-- collections.exports: How many exports were loaded; imports lists them
-- collections.new: Rows that the ledger did not know
-- collections.changed: Rows that changed what it knew
-- collections.set_aside: Rows that could not be read
-- collections.fresh_time: How far Slurm had been asked for jobs after this pass, or when the inbox last had a new file
-- collections.failure: Why collection failed, wholly or in part; null if it did not
create or replace view collections as
select pass, p.start_time, cluster, method, exports, new, changed, set_aside, books.moment(fresh) as fresh_time, nullif(failure, '') as failure
from books.collections c join passes p using (pass) where books.live(c.since, c.until);
