package alloc

func (s *State) whyNever(j *Job) error {
	return rejected("no set of nodes in partition %s can ever hold the job", j.Partition.Name)
}
