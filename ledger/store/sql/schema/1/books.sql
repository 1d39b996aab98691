-- Nothing is ever deleted. Each transaction is a numbered batch. A row carries the batch that brought it (since)
-- and, if it can be superseded, the batch that did so (until). So the books can be read as they stood after any batch.
-- Times are Unix seconds, with 0 for none; amounts are milli-core-seconds.

create table books.batches (
    since integer not null, time bigint not null, who text not null, command text not null, reason text not null,
    zone text not null, first_month integer not null, fingerprint text not null
);

-- The site file, whenever it changed.
create table books.sites (since integer not null, text text not null);

-- What was last seen of something outside, by name.
create table books.marks (since integer not null, until integer not null default 2147483647, name text not null, value text not null);

create table books.sources (
    since integer not null, name text not null, format text not null,
    new bigint not null, changed bigint not null, unchanged bigint not null, steps bigint not null, set_aside bigint not null
);

-- Events

-- Text costs five times what a number does to store, so the words that many runs share are kept once, as a label,
-- and a job id that is only a number is kept as one. The view books.runs puts them together again.
create table books.run_labels (
    label integer not null, cluster text not null, state text not null, account text not null, user_name text not null,
    partition text not null, qos text not null, reservation text not null, constraints text not null
);

create table books.run_rows (
    since integer, until integer default 2147483647, run bigint, label integer, job_number bigint, job_text text, job_name text,
    submit bigint, eligible bigint, start bigint, finish bigint, suspended bigint, time_limit bigint, unfinished boolean,
    node_list text, nodes bigint, cpus bigint, mem_mib bigint, gpus bigint,
    req_nodes bigint, req_cpus bigint, req_mem_mib bigint, req_gpus bigint,
    cpu_millis bigint, max_rss_kib bigint, tasks bigint, doubts integer, windows text
);

create table books.hardware (
    since integer not null, until integer not null default 2147483647, cluster text not null, node text not null, from_time bigint not null,
    cores bigint not null, cpus bigint not null, mem_mib bigint not null, gpus bigint not null,
    weight bigint not null, features text not null, gpu_type text not null
);

create table books.outages (
    since integer not null, until integer not null default 2147483647, cluster text not null, node text not null,
    start bigint not null, finish bigint not null, kind text not null, reason text not null
);

create table books.samples (
    since integer not null, cluster text not null, node text not null, time bigint not null,
    state text not null, load_hundredths bigint not null, cpus bigint not null, mem_mib bigint not null
);

create table books.associations (
    since integer not null, until integer not null default 2147483647,
    cluster text not null, account text not null, user_name text not null, parent text not null, shares bigint not null
);

create table books.rejects (
    since integer not null, until integer not null default 2147483647, id bigint not null,
    source text not null, line bigint not null, reason text not null, text text not null,
    cluster text not null, job_id text not null, submit bigint not null
);

-- The time that a cluster's records reach over, and the times for which Slurm was asked for all of them.
create table books.reach (
    since integer not null, until integer not null default 2147483647, cluster text not null, from_time bigint not null, until_time bigint not null
);
create table books.coverage (since integer not null, cluster text not null, from_time bigint not null, until_time bigint not null);

-- What is due, kept like runs and put together by the view books.charges. A charge repeats its run's label and id,
-- so that staff's sums never read the runs. Its own label is apart from that, since DuckDB groups by few labels twice as fast.

create table books.charge_labels (
    label integer not null, quarter text not null, group_name text not null, pool text not null, driver text not null, rule text not null
);

create table books.charge_rows (
    since integer, until integer default 2147483647, run bigint, label integer, job_number bigint, job_text text,
    charge_label integer, from_time bigint, until_time bigint, amount bigint, unknown_size boolean,
    millis bigint, cpus bigint, gpus bigint, node_cores bigint, cpus_less_cores bigint, memory bigint, premium bigint
);

-- Changes in the cores held on each node.
create table books.node_use (
    since integer not null, cluster text not null, node text not null, quarter text not null,
    owner text not null, guest boolean not null, cores bigint not null
);

-- Refunds as staff ordered them. A whole one follows the charge. That of a run still going names its quarter and pool.
create table books.refunds (
    since integer not null, run bigint not null, amount bigint not null, whole boolean not null, quarter text not null, pool text not null
);

-- What is posted. An amount in the group's favour is positive.

-- Entries that are posted together and alike in all but their run are summed as a total, so that a balance does not read them all.
-- The total also holds their text, which the view books.entries gives back to them.
create table books.totals (
    since integer not null, total integer not null, kind text not null, quarter text not null, posted text not null,
    group_name text not null, pool text not null, amount bigint not null,
    cause text not null -- why a charge changed; empty for anything else
);

create table books.entry_rows (since integer, total integer, run bigint, amount bigint);

create table books.closings (since integer not null, quarter text not null, overridden text not null);

create table books.closed_balances (
    since integer not null, quarter text not null, group_name text not null, pool text not null,
    allocated bigint not null, used bigint not null, adjusted bigint not null
);

-- The policy, as far as views need it

create table books.groups (since integer not null, until integer not null default 2147483647, group_name text not null);

create table books.holdings (
    since integer not null, until integer not null default 2147483647,
    cluster text not null, node text not null, group_name text not null, from_time bigint not null, until_time bigint not null
);

create table books.pools (
    since integer not null, until integer not null default 2147483647, quarter text not null, pool text not null,
    unit text not null, currency text not null, decimals bigint not null, price_micros bigint not null, carry_over bigint not null
);

create table books.rules (
    since integer not null, until integer not null default 2147483647, quarter text not null,
    name text not null, text text not null, by_size boolean not null
);

create table books.splits (
    since integer not null, until integer not null default 2147483647, quarter text not null,
    group_name text not null, cost_centre text not null, millionths bigint not null
);

-- Every day of every quarter that the books span, as the site's clock had it. Days count from 1970.
create table books.days (
    since integer not null, until integer not null default 2147483647, quarter text not null,
    day integer not null, from_time bigint not null, until_time bigint not null
);
