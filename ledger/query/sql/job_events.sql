select e.*, quarter from job_events e left join quarters on time >= start_time and time < end_time
