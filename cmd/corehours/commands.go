package main

import "github.com/spf13/cobra"

// commands is the list of all commands, in the order of the alphabet.
func commands() []func(*app) *cobra.Command {
	return []func(*app) *cobra.Command{
		backupCommand,
		balanceCommand,
		chargeCommand,
		closeCommand,
		demoCommand,
		dismissCommand,
		explainCommand,
		exportCommand,
		grantCommand,
		ingestCommand,
		initCommand,
		invoiceCommand,
		manCommand,
		nightlyCommand,
		quoteCommand,
		reconcileCommand,
		refundCommand,
		rejectsCommand,
		replayCommand,
		reportCommand,
		repriceCommand,
		restoreCommand,
		sendCommand,
		simulateCommand,
		sqlCommand,
		statusCommand,
		transferCommand,
		undoCommand,
		verifyCommand,
	}
}
