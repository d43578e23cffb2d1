package main

import "github.com/spf13/cobra"

func acpCommand() *cobra.Command { return &cobra.Command{Use: "acp", Hidden: true} }
