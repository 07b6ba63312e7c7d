<?xml version="1.0"?>
<PhoronixTestSuite>
<Generated>
<Title>sample</Title>
<ReferenceID>2403011-AB-SAMPLE12345</ReferenceID>
</Generated>
<System>
<Identifier>a</Identifier>
<Hardware>Processor: AMD EPYC 7543 32-Core @ 2.80GHz (32 Cores / 64 Threads), Memory: 256GB</Hardware>
<Software>OS: Ubuntu 22.04, Kernel: 5.15.0-91-generic (x86_64), File-System: ext4</Software>
<TimeStamp>2024-03-01 10:00:00</TimeStamp>
<JSON>{"runner":{"price":5}}</JSON>
</System>
<System>
<Identifier>b</Identifier>
<Hardware>Processor: AMD EPYC 7543 32-Core @ 2.80GHz (32 Cores / 64 Threads), Memory: 256GB</Hardware>
<Software>OS: Ubuntu 22.04, Kernel: 5.15.0-91-generic (x86_64), File-System: ext4</Software>
<TimeStamp>2024-03-01 10:00:00</TimeStamp>
</System>
<Result>
<Identifier>pts/stream-1.3.5</Identifier>
<Title>Stream</Title>
<Arguments>Copy</Arguments>
<Description>Type: Copy</Description>
<Scale>MB/s</Scale>
<Proportion>HIB</Proportion>
<DisplayFormat>BAR_GRAPH</DisplayFormat>
<Data>
<Entry>
<Identifier>a</Identifier>
<Value>101</Value>
<RawString>100:101:102</RawString>
<JSON>{"test-run-times":"1:2:3","min-result":["90"]}</JSON>
</Entry>
<Entry>
<Identifier>b</Identifier>
<Value>90</Value>
<RawString>89:90:91</RawString>
</Entry>
</Data></Result>
<Result>
<Identifier></Identifier>
<Title>Stream</Title>
<Arguments>Power</Arguments>
<Description>Type: Power</Description>
<Scale>Watts</Scale>
<Proportion>LIB</Proportion>
<DisplayFormat>LINE_GRAPH</DisplayFormat>
<Data>
<Entry>
<Identifier>a</Identifier>
<Value>1,2,3</Value>
<RawString></RawString>
</Entry>
</Data></Result>
</PhoronixTestSuite>
