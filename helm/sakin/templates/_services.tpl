{{- define "sakin.name" -}}
{{- contains "sakin" .Release.Name | ternary .Release.Name (printf "%s-sakin" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{- define "sakin.selector" -}}
app.kubernetes.io/name: sakin
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "sakin.labels" -}}
{{ include "sakin.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The recipe's stages, and the services that every mesh has. */}}
{{- define "sakin.needed" -}}
{{- $bundled := .Files.Get "files/recipes.yaml" | fromYaml }}
{{- $stages := list "pii" }}
{{- with .Values.recipe.extends }}
{{- $stages = get $bundled . | required (printf "recipe.extends must be one of %v" (keys $bundled | sortAlpha)) }}
{{- end }}
{{- range $name, $settings := omit .Values.recipe "extends" "seed" "read" "write" "overrides" "language_files" }}
{{- $stages = dig "enabled" true ($settings | default dict) | ternary (append $stages $name) (without $stages $name) }}
{{- end }}
{{- concat (list "control" "ingest") $stages .Values.extraStages (list "dedup" "publish") | uniq | toJson }}
{{- end }}

{{/* By Deployment: what it hosts, and its settings. */}}
{{- define "sakin.services" -}}
{{- $needed := include "sakin.needed" . | fromJsonArray }}
{{- $groups := list }}
{{- $alone := $needed }}
{{- range $group := .Values.groups }}
{{- $members := list }}
{{- range $group }}{{ if has . $alone }}{{ $members = append $members . }}{{ $alone = without $alone . }}{{ end }}{{ end }}
{{- if $members }}{{ $groups = append $groups $members }}{{ end }}
{{- end }}
{{- range $alone }}{{ $groups = append $groups (list .) }}{{ end }}
{{- $services := dict }}
{{- range $groups }}
{{- $own := get $.Values.services (first .) | default dict }}
{{- $service := mustMergeOverwrite (deepCopy $.Values.defaults) $own (dict "hosts" . "single" (has "control" .)) }}
{{- $_ := set $services (first . | replace "_" "-") $service }}
{{- end }}
{{- toJson $services }}
{{- end }}
