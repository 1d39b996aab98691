
-- The nightly job's passes. A pass is first written unfinished, so that one that was killed shows.
create table books.passes (
    since integer not null, until integer not null default 2147483647, pass bigint not null, started bigint not null, finished bigint not null,
    closed text not null, sent bigint not null, failures text not null, warnings text not null
);

create table books.collections (
    since integer not null, until integer not null default 2147483647, pass bigint not null, cluster text not null, method text not null,
    exports bigint not null, new bigint not null, changed bigint not null, set_aside bigint not null, fresh bigint not null, failure text not null
);
