-- Each file or stream gets a number, which the rows that it brought carry, so that it can be undone. Format 1 left it at 0.
alter table books.sources add column load integer default 0;
alter table books.run_rows add column load integer default 0;
alter table books.hardware add column load integer default 0;
alter table books.outages add column load integer default 0;
alter table books.associations add column load integer default 0;
alter table books.rejects add column load integer default 0;

-- The time between the first and the last end of a load's jobs.
create table books.load_spans (
    since integer not null, load integer not null, cluster text not null,
    from_time bigint not null, until_time bigint not null, inbox boolean not null
);

-- What was undone: a posting by hand, by its batch, or a load. The other number is 0.
create table books.undone (since integer not null, batch integer not null, load integer not null);

-- Doubts share their ids with rejects, so that both are dismissed alike.
create table books.doubts (
    since integer not null, until integer not null default 2147483647, id bigint not null, source text not null, cause text not null,
    cluster text not null, job_id text not null, from_time bigint not null, until_time bigint not null, load integer default 0
);

create table books.settings (
    since integer not null, until integer not null default 2147483647,
    cluster text not null, name text not null, value text not null, load integer default 0
);
