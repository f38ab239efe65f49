<?xml version="1.0" encoding="utf-8"?>
<testsuites name="evocert" tests="6" failures="0" errors="0" skipped="0">
  <testsuite name="claims" tests="5" failures="0" errors="0" skipped="0">
    <testcase name="Tangent line" time="0.055" classname="claims">
      <system-out>assume x &gt; 0
show log(x) &lt;= x - 1</system-out>
    </testcase>
    <testcase name="tangent-of-square" time="0.041" classname="claims">
      <system-out>assume y &gt; 0
show log(f(y)) &lt;= f(y) - 1</system-out>
    </testcase>
    <testcase name="empty" time="0.007" classname="claims">
      <system-out>assume f(x) &lt; 0
show x &gt; 1</system-out>
    </testcase>
    <testcase name="wrong" time="0.007" classname="claims">
      <system-out>assume n &gt;= 0
show 2^n &gt;= n^2</system-out>
    </testcase>
    <testcase name="long-sum" time="3.201" classname="claims">
      <system-out>assume n == 300
show sum(k, 1, n, log(k + 1)/k) &lt; 17</system-out>
    </testcase>
  </testsuite>
  <testsuite name="baseline" tests="1" failures="0" errors="0" skipped="0">
    <testcase name="baseline.json" classname="baseline" />
  </testsuite>
</testsuites>
