name: Install refseal
description: Puts a released refseal on the PATH of a job

inputs:
  version:
    description: The release, such as 0.3.0. By default, the one that this action is a part of.
    required: false
  sha256:
    description: The SHA-256 that the archive for this runner must have
    required: false

runs:
  using: composite
  steps:
    - shell: bash
      env:
        RELEASES: ${{ github.server_url }}/${{ github.action_repository || github.repository }}/releases/download
        VERSION: ${{ inputs.version }}
        SHA256: ${{ inputs.sha256 }}
      run: '"$BASH" "$GITHUB_ACTION_PATH/dist/action"'
