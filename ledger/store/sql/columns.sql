select v.view_name, coalesce(v.comment, ''), c.column_name, c.data_type, coalesce(c.comment, '')
from duckdb_views() v join duckdb_columns() c on c.table_oid = v.view_oid
where v.database_name = current_database() and v.schema_name = 'main' and not v.internal
order by v.view_name, c.column_index
