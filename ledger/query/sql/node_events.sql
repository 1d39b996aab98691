-- An event outside the quarters that the books span goes with the nearest.
select e.*, coalesce(quarter, if(time >= (select max(end_time) from quarters), (select max(quarter) from quarters), (select min(quarter) from quarters)), 'none') as quarter
from node_events e left join quarters on time >= start_time and time < end_time
