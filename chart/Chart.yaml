apiVersion: v2
name: sweeper
description: Removes the Jobs, Secrets, PVCs and stuck runners that crashed job systems leave behind, and says why
type: application
version: 0.3.0
appVersion: 0.3.0
keywords: [cronjob, cleanup, jobs, secrets]
