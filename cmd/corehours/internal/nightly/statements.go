package nightly

import "context"

func (p *pass) report(context.Context) error { return nil }
func (p *pass) send(context.Context) error   { return nil }
