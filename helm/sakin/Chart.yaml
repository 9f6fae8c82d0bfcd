apiVersion: v2
name: sakin
description: Turns web crawls into training text for language models
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
