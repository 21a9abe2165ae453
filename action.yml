name: taiti
description: Tells a pull request which other open work it collides with, in one comment that is kept up to date
branding:
  icon: git-merge
  color: orange

inputs:
  fail-on:
    description: The mildest verdict that fails the job (conflict, breaks or likely), or never
    default: breaks
  comment:
    description: Whether to keep a comment on the pull request; the job's summary always has the report
    default: "true"
  exclude:
    description: Globs of branches to leave out, one a line
    default: ""
  backlog:
    description: A backlog file whose tasks are compared too
    default: ""
  binary:
    description: The path of a taiti to run, in place of the one released with this action
    default: ""
  token:
    description: Lists the pull requests and writes the comment
    default: ${{ github.token }}

# Every value reaches the scripts through the environment, so that no name or title becomes part of a command.
runs:
  using: composite
  steps:
    - id: install
      if: inputs.binary == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/install"'
      env:
        GH_TOKEN: ${{ inputs.token }}
        TAITI_REPOSITORY: ${{ github.action_repository }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/check"'
      env:
        GH_TOKEN: ${{ inputs.token }}
        TAITI: ${{ inputs.binary || steps.install.outputs.binary }}
        FAIL_ON: ${{ inputs.fail-on }}
        COMMENT: ${{ inputs.comment }}
        EXCLUDE: ${{ inputs.exclude }}
        BACKLOG: ${{ inputs.backlog }}
