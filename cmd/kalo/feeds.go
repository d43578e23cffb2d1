package main

import "github.com/spf13/cobra"

func (a *app) wireFeeds() {}

func feedCommand() *cobra.Command { return &cobra.Command{Use: "feed", Hidden: true} }
