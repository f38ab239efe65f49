<?xml version="1.0" encoding="utf-8"?>
<testsuites name="evocert" tests="1" failures="0" errors="0" skipped="0">
  <testsuite name="claims" tests="1" failures="0" errors="0" skipped="0">
    <testcase name="claim" time="0.005" classname="claims">
      <system-out>show x^2 &gt;= 0</system-out>
    </testcase>
  </testsuite>
</testsuites>
