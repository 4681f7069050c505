<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" errors="0">
  <testsuite name="t.yaml" tests="1" failures="0" errors="0">
    <testcase classname="t.yaml" name="drops == 0"/>
  </testsuite>
</testsuites>
