package health

import "context"

func (c *checker) mail(context.Context) error { return nil }
