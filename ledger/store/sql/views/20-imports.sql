-- imports: One row for each file or stream that was loaded, with a count of every row in it
-- imports.time: When it was loaded
-- imports.source: The file's name
-- imports.format: What kind of file it was
-- imports.new: Rows that the ledger did not know
-- imports.changed: Rows that changed what it knew
-- imports.unchanged: Rows that it knew already, or knew better
-- imports.steps: Job steps, which add measurements and are never charged
-- imports.set_aside: Rows that could not be read
-- imports.undone: Whether `corehours undo` has reversed it
create or replace view imports as
select books.moment(b.time) as time, name as source, format, new, changed, unchanged, steps, set_aside, who, command, since as batch,
    load > 0 and load in (select load from books.undone u where u.since <= books.as_of()) as undone
from books.sources join books.batches b using (since) where since <= books.as_of();

-- rejects: One row for each row that was set aside, until a good record of its run arrives or staff dismiss it
-- rejects.id: The number to dismiss it by
-- rejects.source: The file that it was in
-- rejects.line: Its line in that file
-- rejects.reason: Why it could not be read
-- rejects.text: The row itself
-- rejects.time: When it was set aside
create or replace view rejects as
select id, source, line, r.reason, text, cluster, job_id, books.moment(b.time) as time
from books.rejects r join books.batches b using (since) where books.live(since, until);

-- doubts: One row for each reason to think that charges are wrong, until better records arrive or staff dismiss it
-- doubts.id: The number to dismiss it by
-- doubts.source: The file that raised it; empty where no one file did
-- doubts.cause: no duplicates, no memory, runaway or inbox gap
-- doubts.job_id: One of the jobs in doubt; empty for a gap
-- doubts.from_time: The start of the time in doubt
-- doubts.until_time: The end of the time in doubt
create or replace view doubts as
select id, source, cause, cluster, job_id, books.moment(d.from_time) as from_time, books.moment(d.until_time) as until_time
from books.doubts d where books.live(since, until);
