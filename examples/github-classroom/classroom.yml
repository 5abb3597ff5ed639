# Goes into the students' template repository, as .github/workflows/classroom.yml.
name: Autograding Tests

on: [push, repository_dispatch]

permissions:
  actions: read
  checks: write
  contents: read

env:
  # A public repository with the students' copy of the assignment, report.py and a package of gridlens.
  COURSE: your-organisation/your-course
  FILE: transpose.cu

jobs:
  run-autograding-tests:
    if: github.actor != 'github-classroom[bot]'
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          path: answer
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: ${{ env.COURSE }}
          path: course
          persist-credentials: false
      - name: Install gridlens
        run: sudo apt-get update && sudo apt-get install --yes ./course/gridlens_*.deb
      - name: Grade
        id: gridlens
        run: gridlens grade "course/$FILE" "answer/$FILE" --json | python3 course/report.py
      - name: Report the points
        uses: classroom-resources/autograding-grading-reporter@v1
        env:
          GRIDLENS_RESULTS: ${{ steps.gridlens.outputs.result }}
        with:
          runners: gridlens
