select j.*, quarter from jobs j left join quarters on submit_time >= quarters.start_time and submit_time < quarters.end_time
