<?xml version="1.0" encoding="utf-8" standalone="no"?>
<problem short-name="guess">
    <judging input-file="" output-file="">
        <testset name="tests">
            <time-limit>1000</time-limit>
            <memory-limit>268435456</memory-limit>
            <test-count>2</test-count>
            <input-path-pattern>tests/%02d</input-path-pattern>
            <answer-path-pattern>tests/%02d.a</answer-path-pattern>
            <tests>
                <test method="manual" sample="true"/>
                <test method="manual"/>
            </tests>
        </testset>
    </judging>
    <assets>
        <checker type="testlib"><source path="files/check.c" type="c.gcc"/></checker>
        <interactor><source path="files/interact.c" type="c.gcc"/></interactor>
        <solutions>
            <solution tag="main"><source path="solutions/count.c" type="c.gcc"/></solution>
            <solution tag="wrong-answer"><source path="solutions/wasteful.c" type="c.gcc"/></solution>
            <solution tag="presentation-error"><source path="solutions/silent.c" type="c.gcc"/></solution>
            <solution tag="time-limit-exceeded"><source path="solutions/unflushed.c" type="c.gcc"/></solution>
        </solutions>
    </assets>
</problem>
