select *, round(core_hours * 3600000)::bigint as milli_core_seconds from charges
