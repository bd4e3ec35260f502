<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
<context>
    <name>Alert</name>
    <message>
        <source>Resolved</source>
        <translation>已恢复</translation>
    </message>
    <message>
        <source>Follows from %1</source>
        <translation>由告警 %1 引起</translation>
    </message>
    <message>
        <source>Silenced</source>
        <translation>已静默</translation>
    </message>
    <message>
        <source>Acknowledged</source>
        <translation>已确认</translation>
    </message>
    <message>
        <source>Firing</source>
        <translation>告警中</translation>
    </message>
</context>
<context>
    <name>Endpoint</name>
    <message>
        <source>No daemon is running for this project</source>
        <translation>此项目没有正在运行的守护进程</translation>
    </message>
    <message>
        <source>The address must start with https://, or with http:// for this host</source>
        <translation>地址须以 https:// 开头；本机可用 http://</translation>
    </message>
    <message>
        <source>%1 holds no certificate</source>
        <translation>%1 中没有证书</translation>
    </message>
</context>
<context>
    <name>OperatorActions</name>
    <message>
        <source>no task</source>
        <translation>无任务</translation>
    </message>
    <message>
        <source>%1 tasks: %2, …</source>
        <translation>%1 个任务：%2……</translation>
    </message>
    <message>
        <source>%1, run %2</source>
        <translation>%1，第 %2 次运行</translation>
    </message>
    <message>
        <source>Allow</source>
        <translation>允许</translation>
    </message>
    <message>
        <source>Nothing unusual</source>
        <translation>不放宽任何限制</translation>
    </message>
    <message>
        <source>An empty source</source>
        <translation>数据源为空</translation>
    </message>
    <message>
        <source>Deleting more than max_delete</source>
        <translation>删除量超过 max_delete</translation>
    </message>
    <message>
        <source>Overwriting a later date</source>
        <translation>覆盖更晚日期的数据</translation>
    </message>
    <message>
        <source>A date in the future</source>
        <translation>未来的日期</translation>
    </message>
    <message>
        <source>Needs a value</source>
        <translation>必填</translation>
    </message>
    <message>
        <source>Trigger</source>
        <translation>触发</translation>
    </message>
    <message>
        <source>Date</source>
        <translation>日期</translation>
    </message>
    <message>
        <source>YYYY-MM-DD; by default today&apos;s run</source>
        <translation>YYYY-MM-DD；默认为今天的运行</translation>
    </message>
    <message>
        <source>A new run for %1: %2</source>
        <translation>为 %1 新建运行：%2</translation>
    </message>
    <message>
        <source>Backfill</source>
        <translation>补数</translation>
    </message>
    <message>
        <source>From</source>
        <translation>开始日期</translation>
    </message>
    <message>
        <source>To</source>
        <translation>结束日期</translation>
    </message>
    <message>
        <source>Dates</source>
        <translation>日期范围</translation>
    </message>
    <message>
        <source>Missing or failed</source>
        <translation>缺失或失败的</translation>
    </message>
    <message>
        <source>Missing</source>
        <translation>缺失的</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>All</source>
        <translation>全部</translation>
    </message>
    <message>
        <source>No date needs a run</source>
        <translation>没有需要运行的日期</translation>
    </message>
    <message>
        <source>New runs: %1, from %2 to %3</source>
        <translation>新建 %1 次运行，从 %2 到 %3</translation>
    </message>
    <message>
        <source>Pause</source>
        <translation>暂停</translation>
    </message>
    <message>
        <source>Resume</source>
        <translation>恢复</translation>
    </message>
    <message>
        <source>Its slots get no runs until it is resumed; runs under way go on</source>
        <translation>恢复之前不再按计划运行；进行中的运行不受影响</translation>
    </message>
    <message>
        <source>It follows its schedule from now; the slots meanwhile are skipped</source>
        <translation>从现在起按计划运行；暂停期间的调度被跳过</translation>
    </message>
    <message>
        <source>Retry</source>
        <translation>重试</translation>
    </message>
    <message>
        <source>What failed</source>
        <translation>失败的任务</translation>
    </message>
    <message>
        <source>%1 and all after it</source>
        <translation>%1 及其全部下游</translation>
    </message>
    <message>
        <source>The chosen tasks and all after them</source>
        <translation>所选任务及其全部下游</translation>
    </message>
    <message>
        <source>Run again</source>
        <translation>重新运行</translation>
    </message>
    <message>
        <source>For %1, runs %2</source>
        <translation>日期 %1，运行 %2</translation>
    </message>
    <message>
        <source>Cancel runs</source>
        <translation>取消运行</translation>
    </message>
    <message>
        <source>For %1, stops %2</source>
        <translation>日期 %1，停止 %2</translation>
    </message>
    <message>
        <source>Mark</source>
        <translation>标记</translation>
    </message>
    <message>
        <source>As</source>
        <translation>标记为</translation>
    </message>
    <message>
        <source>Then left to run: %1</source>
        <translation>之后待运行：%1</translation>
    </message>
    <message>
        <source>Mark as an incident</source>
        <translation>标记为事故</translation>
    </message>
    <message>
        <source>It is left out of what later dates are compared with</source>
        <translation>此日期不再作为之后日期的比较基准</translation>
    </message>
    <message>
        <source>Accept the level</source>
        <translation>接受新水平</translation>
    </message>
    <message>
        <source>The values that broke a rule become the new normal</source>
        <translation>违反规则的数值成为新的正常水平</translation>
    </message>
    <message>
        <source>Unmark</source>
        <translation>取消标记</translation>
    </message>
    <message>
        <source>It counts by its verdict again</source>
        <translation>重新按检查结论计入基准</translation>
    </message>
    <message>
        <source>Acknowledge</source>
        <translation>确认</translation>
    </message>
    <message>
        <source>It is no longer repeated or escalated</source>
        <translation>不再重复通知，也不再升级</translation>
    </message>
    <message>
        <source>Close alerts</source>
        <translation>关闭告警</translation>
    </message>
    <message>
        <source>It counts as resolved, although nothing is repaired</source>
        <translation>视为已恢复，但不会修复任何问题</translation>
    </message>
    <message>
        <source>Silence</source>
        <translation>静默</translation>
    </message>
    <message>
        <source>Reach</source>
        <translation>范围</translation>
    </message>
    <message>
        <source>Just these alerts</source>
        <translation>仅这些告警</translation>
    </message>
    <message>
        <source>All of their pipelines</source>
        <translation>所属流水线的全部告警</translation>
    </message>
    <message>
        <source>For</source>
        <translation>时长</translation>
    </message>
    <message>
        <source>Nothing that matches is sent for %1</source>
        <translation>%1 内不发送匹配的告警</translation>
    </message>
    <message>
        <source>End silences</source>
        <translation>结束静默</translation>
    </message>
    <message>
        <source>What matches and is firing is sent</source>
        <translation>匹配且仍在告警的将被发送</translation>
    </message>
    <message>
        <source>Send a test</source>
        <translation>发送测试消息</translation>
    </message>
    <message>
        <source>Its recipients get a test message</source>
        <translation>接收人将收到一条测试消息</translation>
    </message>
</context>
<context>
    <name>Status</name>
    <message>
        <source>Waiting</source>
        <translation>等待中</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>Retrying</source>
        <translation>等待重试</translation>
    </message>
    <message>
        <source>Succeeded</source>
        <translation>成功</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Blocked</source>
        <translation>被阻塞</translation>
    </message>
    <message>
        <source>Skipped</source>
        <translation>已跳过</translation>
    </message>
    <message>
        <source>Cancelled</source>
        <translation>已取消</translation>
    </message>
    <message>
        <source>Warning</source>
        <translation>警告</translation>
    </message>
    <message>
        <source>Learning</source>
        <translation>学习中</translation>
    </message>
    <message>
        <source>No data</source>
        <translation>无数据</translation>
    </message>
    <message>
        <source>Error</source>
        <translation>错误</translation>
    </message>
    <message>
        <source>Paused</source>
        <translation>已暂停</translation>
    </message>
    <message>
        <source>Passed</source>
        <translation>通过</translation>
    </message>
    <message>
        <source>Critical</source>
        <translation>严重</translation>
    </message>
    <message>
        <source>Refused</source>
        <translation>被拒绝</translation>
    </message>
    <message>
        <source>Timed out</source>
        <translation>超时</translation>
    </message>
    <message>
        <source>Lost</source>
        <translation>进程丢失</translation>
    </message>
    <message>
        <source>Pending</source>
        <translation>待发送</translation>
    </message>
    <message>
        <source>Delivered</source>
        <translation>已送达</translation>
    </message>
    <message>
        <source>Abandoned</source>
        <translation>已放弃</translation>
    </message>
    <message>
        <source>Not open</source>
        <translation>未打开</translation>
    </message>
    <message>
        <source>Opening</source>
        <translation>正在打开</translation>
    </message>
    <message>
        <source>Serving</source>
        <translation>服务中</translation>
    </message>
    <message>
        <source>Unreachable</source>
        <translation>无法连接</translation>
    </message>
</context>
<context>
    <name>Wording</name>
    <message>
        <source>%1 ago</source>
        <translation>%1 前</translation>
    </message>
    <message>
        <source>in %1</source>
        <translation>%1 后</translation>
    </message>
</context>
<context>
    <name>penstock::ActionDialog</name>
    <message>
        <source>This would affect nothing.</source>
        <translation>此操作不会影响任何内容。</translation>
    </message>
    <message>
        <source>What</source>
        <translation>对象</translation>
    </message>
    <message>
        <source>Effect</source>
        <translation>影响</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Reason</source>
        <translation>原因</translation>
    </message>
    <message>
        <source>Needed, for the audit log</source>
        <translation>必填，将记入审计日志</translation>
    </message>
    <message>
        <source>Done</source>
        <translation>已完成</translation>
    </message>
</context>
<context>
    <name>penstock::AlertTray</name>
    <message>
        <source>Alerts firing: %1</source>
        <translation>当前告警：%1</translation>
    </message>
    <message>
        <source>New alerts: %1</source>
        <translation>新告警：%1</translation>
    </message>
</context>
<context>
    <name>penstock::AlertsPage</name>
    <message>
        <source>Alert</source>
        <translation>告警</translation>
    </message>
    <message>
        <source>Summary</source>
        <translation>摘要</translation>
    </message>
    <message>
        <source>State</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>Sent to</source>
        <translation>发送至</translation>
    </message>
    <message>
        <source>Since</source>
        <translation>开始时间</translation>
    </message>
    <message>
        <source>There has been no alert.</source>
        <translation>还没有出现过告警。</translation>
    </message>
    <message>
        <source>Nothing is silenced.</source>
        <translation>没有生效的静默。</translation>
    </message>
    <message>
        <source>Alerts are sent nowhere. Add channels to penstock.yaml.</source>
        <translation>告警不会发往任何地方。请在 penstock.yaml 中添加 channels。</translation>
    </message>
    <message>
        <source>Not used yet</source>
        <translation>尚未使用</translation>
    </message>
    <message>
        <source>Acknowledge…</source>
        <translation>确认…</translation>
    </message>
    <message>
        <source>Silence…</source>
        <translation>静默…</translation>
    </message>
    <message>
        <source>Close…</source>
        <translation>关闭…</translation>
    </message>
    <message>
        <source>End…</source>
        <translation>结束…</translation>
    </message>
    <message>
        <source>Test…</source>
        <translation>测试…</translation>
    </message>
    <message>
        <source>Go to the cause</source>
        <translation>查看原因</translation>
    </message>
    <message>
        <source>Silences</source>
        <translation>静默</translation>
    </message>
    <message>
        <source>Channels</source>
        <translation>通知渠道</translation>
    </message>
    <message>
        <source>Alerts</source>
        <translation>告警</translation>
    </message>
    <message>
        <source>Acknowledged by %1 at %2</source>
        <translation>%1 于 %2 确认</translation>
    </message>
    <message>
        <source>Resolved at %1: %2</source>
        <translation>于 %1 恢复：%2</translation>
    </message>
    <message>
        <source>To %1: %2 %3</source>
        <translation>发往 %1：%2 %3</translation>
    </message>
    <message>
        <source>Choose an alert to see its details.</source>
        <translation>选择一条告警以查看详情。</translation>
    </message>
</context>
<context>
    <name>penstock::ConnectDialog</name>
    <message>
        <source>Remember it, with the token in the keychain</source>
        <translation>记住此连接，令牌存入密钥环</translation>
    </message>
    <message>
        <source>Connect to a daemon</source>
        <translation>连接守护进程</translation>
    </message>
    <message>
        <source>A PEM file; by default the system&apos;s</source>
        <translation>PEM 文件；默认使用系统证书</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Connect</source>
        <translation>连接</translation>
    </message>
    <message>
        <source>Address</source>
        <translation>地址</translation>
    </message>
    <message>
        <source>Token</source>
        <translation>令牌</translation>
    </message>
    <message>
        <source>Trusted certificates</source>
        <translation>信任的证书</translation>
    </message>
    <message>
        <source>Connecting…</source>
        <translation>正在连接…</translation>
    </message>
</context>
<context>
    <name>penstock::CountersPage</name>
    <message>
        <source>Tailer</source>
        <translation>采集进程</translation>
    </message>
    <message>
        <source>Lag</source>
        <translation>延迟</translation>
    </message>
    <message>
        <source>Retired</source>
        <translation>已停用</translation>
    </message>
    <message>
        <source>Unread</source>
        <translation>未读取</translation>
    </message>
    <message>
        <source>Events</source>
        <translation>事件数</translation>
    </message>
    <message>
        <source>Bad lines</source>
        <translation>错误行</translation>
    </message>
    <message>
        <source>Last heard</source>
        <translation>最近上报</translation>
    </message>
    <message>
        <source>Counter</source>
        <translation>计数器</translation>
    </message>
    <message>
        <source>No tailer has reported yet.</source>
        <translation>还没有采集进程上报。</translation>
    </message>
    <message>
        <source>Tailers</source>
        <translation>采集进程</translation>
    </message>
    <message>
        <source>Nothing is counted yet. Add a counter under “counters” in penstock.yaml,
or try “penstock init --example counters” in a new folder.</source>
        <translation>还没有计数器。请在 penstock.yaml 的“counters”下添加，
或在新文件夹中试试“penstock init --example counters”。</translation>
    </message>
    <message>
        <source>Counters</source>
        <translation>计数器</translation>
    </message>
    <message>
        <source>The daemon&apos;s tailer stands by: %1</source>
        <translation>守护进程的采集进程正在待命：%1</translation>
    </message>
    <message>
        <source>The store does not answer: %1</source>
        <translation>存储没有响应：%1</translation>
    </message>
    <message>
        <source>The daemon&apos;s tailer is not working: %1</source>
        <translation>守护进程的采集进程未在工作：%1</translation>
    </message>
    <message>
        <source>%1 more problems are on the Alerts page.</source>
        <translation>另有 %1 个问题，见告警页。</translation>
    </message>
    <message>
        <source>Starting…</source>
        <translation>正在启动…</translation>
    </message>
    <message>
        <source>Complete to %1</source>
        <translation>数据完整至 %1</translation>
    </message>
    <message>
        <source>Nothing is complete yet</source>
        <translation>还没有完整的数据</translation>
    </message>
</context>
<context>
    <name>penstock::CountsView</name>
    <message>
        <source>Key</source>
        <translation>键</translation>
    </message>
    <message>
        <source>Events</source>
        <translation>事件数</translation>
    </message>
    <message>
        <source>Step</source>
        <translation>步骤</translation>
    </message>
    <message>
        <source>Of previous</source>
        <translation>占上一步</translation>
    </message>
    <message>
        <source>Of first</source>
        <translation>占第一步</translation>
    </message>
    <message>
        <source>Domain</source>
        <translation>域名</translation>
    </message>
    <message>
        <source>All domains</source>
        <translation>所有域名</translation>
    </message>
    <message>
        <source>All keys: type one, or click one in the list</source>
        <translation>所有键：输入一个，或在列表中点选</translation>
    </message>
    <message>
        <source>Metric</source>
        <translation>指标</translation>
    </message>
    <message>
        <source>Window</source>
        <translation>时间窗口</translation>
    </message>
    <message>
        <source>No such events in this time.</source>
        <translation>这段时间内没有此类事件。</translation>
    </message>
    <message>
        <source>No key to list.</source>
        <translation>没有可列出的键。</translation>
    </message>
    <message>
        <source>Funnel</source>
        <translation>漏斗</translation>
    </message>
    <message>
        <source>Last hour, by minute</source>
        <translation>最近 1 小时，按分钟</translation>
    </message>
    <message>
        <source>Last 2 days, by hour</source>
        <translation>最近 2 天，按小时</translation>
    </message>
    <message>
        <source>Last 60 days, by day</source>
        <translation>最近 60 天，按天</translation>
    </message>
    <message>
        <source>All keys</source>
        <translation>所有键</translation>
    </message>
    <message>
        <source>Top keys</source>
        <translation>热门键</translation>
    </message>
    <message>
        <source>Top keys of %1</source>
        <translation>%1 的热门键</translation>
    </message>
    <message>
        <source>All time</source>
        <translation>累计</translation>
    </message>
    <message>
        <source>All time; some may be missing</source>
        <translation>累计；可能有遗漏</translation>
    </message>
    <message>
        <source>A viewer cannot read counts.</source>
        <translation>只读用户不能读取计数。</translation>
    </message>
    <message>
        <source>about %1 distinct users, over all metrics</source>
        <translation>约 %1 个独立用户（所有指标合计）</translation>
    </message>
    <message>
        <source>%1 distinct users, over all metrics</source>
        <translation>%1 个独立用户（所有指标合计）</translation>
    </message>
</context>
<context>
    <name>penstock::GraphView</name>
    <message>
        <source>The thick line is the critical path.</source>
        <translation>粗线为关键路径。</translation>
    </message>
    <message>
        <source>Fit</source>
        <translation>适应窗口</translation>
    </message>
    <message>
        <source>The graph shows once the pipeline has a run.</source>
        <translation>流水线运行后即可查看依赖图。</translation>
    </message>
</context>
<context>
    <name>penstock::LocalDaemon</name>
    <message>
        <source>%1 could not be started</source>
        <translation>无法启动 %1</translation>
    </message>
</context>
<context>
    <name>penstock::LogView</name>
    <message>
        <source>Find upwards (Enter)</source>
        <translation>向上查找（回车）</translation>
    </message>
    <message>
        <source>Earlier</source>
        <translation>更早</translation>
    </message>
    <message>
        <source>Later</source>
        <translation>更晚</translation>
    </message>
    <message>
        <source>End</source>
        <translation>末尾</translation>
    </message>
    <message>
        <source>Attempt %1: %2</source>
        <translation>第 %1 次尝试：%2</translation>
    </message>
    <message>
        <source>It has not been started.</source>
        <translation>尚未开始。</translation>
    </message>
    <message>
        <source>This run&apos;s logs are no longer kept.</source>
        <translation>此次运行的日志已被清理。</translation>
    </message>
    <message>
        <source>It has printed nothing.</source>
        <translation>没有任何输出。</translation>
    </message>
    <message>
        <source>From %1 of %2</source>
        <translation>从 %1 处开始，共 %2</translation>
    </message>
    <message>
        <source>Searching…</source>
        <translation>正在查找…</translation>
    </message>
    <message>
        <source>There is no earlier match</source>
        <translation>前面没有更多匹配</translation>
    </message>
    <message>
        <source>Not found; case counts</source>
        <translation>未找到（区分大小写）</translation>
    </message>
</context>
<context>
    <name>penstock::MainWindow</name>
    <message>
        <source>&amp;Project</source>
        <translation>项目(&amp;P)</translation>
    </message>
    <message>
        <source>Open a project…</source>
        <translation>打开项目…</translation>
    </message>
    <message>
        <source>The project&apos;s folder</source>
        <translation>项目所在的文件夹</translation>
    </message>
    <message>
        <source>New project…</source>
        <translation>新建项目…</translation>
    </message>
    <message>
        <source>A folder for the new project</source>
        <translation>新项目的文件夹</translation>
    </message>
    <message>
        <source>Connect to a daemon…</source>
        <translation>连接守护进程…</translation>
    </message>
    <message>
        <source>Close the project</source>
        <translation>关闭项目</translation>
    </message>
    <message>
        <source>Quit</source>
        <translation>退出</translation>
    </message>
    <message>
        <source>&amp;View</source>
        <translation>视图(&amp;V)</translation>
    </message>
    <message>
        <source>Go to…</source>
        <translation>跳转…</translation>
    </message>
    <message>
        <source>Theme</source>
        <translation>主题</translation>
    </message>
    <message>
        <source>As the desktop</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>Light</source>
        <translation>浅色</translation>
    </message>
    <message>
        <source>Dark</source>
        <translation>深色</translation>
    </message>
    <message>
        <source>Language</source>
        <translation>语言</translation>
    </message>
    <message>
        <source>The language changes when the dashboard is next started.</source>
        <translation>语言将在下次启动时生效。</translation>
    </message>
    <message>
        <source>There is no penstock.yaml in %1.</source>
        <translation>%1 中没有 penstock.yaml。</translation>
    </message>
    <message>
        <source>The token was not kept: %1</source>
        <translation>令牌未能保存：%1</translation>
    </message>
    <message>
        <source>Not connected</source>
        <translation>未连接</translation>
    </message>
    <message>
        <source>Connected to %1</source>
        <translation>已连接到 %1</translation>
    </message>
    <message>
        <source>Connected to %1, to view only</source>
        <translation>已连接到 %1（只读）</translation>
    </message>
    <message>
        <source>The daemon</source>
        <translation>守护进程</translation>
    </message>
    <message>
        <source>The dashboard started this project&apos;s daemon. Should it go on?</source>
        <translation>此项目的守护进程由控制台启动。是否让它继续运行？</translation>
    </message>
    <message>
        <source>If it stops, schedules, alerts and probes stop with it. Tasks that are running finish, but none starts after them until a daemon is back.</source>
        <translation>停止后，调度、告警和探测都会随之停止。正在运行的任务会完成，但在守护进程恢复之前不会启动新任务。</translation>
    </message>
    <message>
        <source>Go back</source>
        <translation>返回</translation>
    </message>
    <message>
        <source>Stop it</source>
        <translation>停止</translation>
    </message>
    <message>
        <source>Leave it running</source>
        <translation>保持运行</translation>
    </message>
</context>
<context>
    <name>penstock::OverviewPage</name>
    <message>
        <source>Pipeline</source>
        <translation>流水线</translation>
    </message>
    <message>
        <source>Date</source>
        <translation>日期</translation>
    </message>
    <message>
        <source>Progress</source>
        <translation>进度</translation>
    </message>
    <message>
        <source>Expected end</source>
        <translation>预计结束</translation>
    </message>
    <message>
        <source>Deadline</source>
        <translation>截止时间</translation>
    </message>
    <message>
        <source>%1, late</source>
        <translation>%1，将延误</translation>
    </message>
    <message>
        <source>%1 free</source>
        <translation>剩余 %1</translation>
    </message>
    <message>
        <source>Answers in %1</source>
        <translation>响应时间 %1</translation>
    </message>
    <message>
        <source>Matching lines: %1</source>
        <translation>匹配行数：%1</translation>
    </message>
    <message>
        <source>Nothing needs attention.</source>
        <translation>没有需要处理的事项。</translation>
    </message>
    <message>
        <source>Nothing is running.</source>
        <translation>没有正在进行的运行。</translation>
    </message>
    <message>
        <source>Nothing has run yet. Trigger a pipeline, or give it a schedule.</source>
        <translation>还没有运行记录。请触发一条流水线，或为它设置调度计划。</translation>
    </message>
    <message>
        <source>State</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>Took</source>
        <translation>耗时</translation>
    </message>
    <message>
        <source>Ended</source>
        <translation>结束于</translation>
    </message>
    <message>
        <source>No pipeline has a schedule.</source>
        <translation>没有流水线设置了调度计划。</translation>
    </message>
    <message>
        <source>Nothing is probed.</source>
        <translation>没有探测项。</translation>
    </message>
    <message>
        <source>Retry failed runs…</source>
        <translation>重试失败的运行…</translation>
    </message>
    <message>
        <source>Needs attention</source>
        <translation>需要处理</translation>
    </message>
    <message>
        <source>Running</source>
        <translation>运行中</translation>
    </message>
    <message>
        <source>Next slots</source>
        <translation>即将调度</translation>
    </message>
    <message>
        <source>Latest runs</source>
        <translation>最近的运行</translation>
    </message>
    <message>
        <source>Slots and pools</source>
        <translation>并发与资源池</translation>
    </message>
    <message>
        <source>Connections and probes</source>
        <translation>连接与探测</translation>
    </message>
    <message>
        <source>All slots</source>
        <translation>总并发</translation>
    </message>
    <message>
        <source>No task can start</source>
        <translation>任务无法启动</translation>
    </message>
    <message>
        <source>All is well</source>
        <translation>一切正常</translation>
    </message>
    <message>
        <source>1 thing needs attention</source>
        <translation>有 1 项需要处理</translation>
    </message>
    <message>
        <source>%1 things need attention</source>
        <translation>有 %1 项需要处理</translation>
    </message>
    <message>
        <source>Never run</source>
        <translation>从未运行</translation>
    </message>
    <message>
        <source>There are no pipelines yet.</source>
        <translation>还没有流水线。</translation>
    </message>
    <message>
        <source>Pipelines by their newest run: %1</source>
        <translation>各流水线的最新运行：%1</translation>
    </message>
    <message>
        <source>What is wrong</source>
        <translation>问题</translation>
    </message>
    <message>
        <source>Stale tables</source>
        <translation>过期的表</translation>
    </message>
    <message>
        <source>Since</source>
        <translation>开始时间</translation>
    </message>
</context>
<context>
    <name>penstock::PipelinesPage</name>
    <message>
        <source>No pipeline matches. Each is a file in the project&apos;s pipelines folder.</source>
        <translation>没有匹配的流水线。每条流水线对应项目 pipelines 文件夹中的一个文件。</translation>
    </message>
    <message>
        <source>Search by name or state</source>
        <translation>按名称或状态搜索</translation>
    </message>
    <message>
        <source>Pause…</source>
        <translation>暂停…</translation>
    </message>
    <message>
        <source>Backfill…</source>
        <translation>补数…</translation>
    </message>
    <message>
        <source>Trigger…</source>
        <translation>触发…</translation>
    </message>
    <message>
        <source>No schedule</source>
        <translation>无调度计划</translation>
    </message>
    <message>
        <source>next at %1</source>
        <translation>下次运行 %1</translation>
    </message>
    <message>
        <source>%1 pipelines</source>
        <translation>%1 条流水线</translation>
    </message>
    <message>
        <source>Pipelines</source>
        <translation>流水线</translation>
    </message>
    <message>
        <source>These buttons act on them all. Below is %1.</source>
        <translation>上方按钮作用于全部所选流水线。下方显示的是 %1。</translation>
    </message>
    <message>
        <source>Resume…</source>
        <translation>恢复…</translation>
    </message>
    <message>
        <source>It is no longer in the project.</source>
        <translation>它已不在项目中。</translation>
    </message>
</context>
<context>
    <name>penstock::QualityPage</name>
    <message>
        <source>No check has run yet. Add a check to a pipeline; “penstock profile TABLE” suggests rules.</source>
        <translation>还没有运行过检查。请在流水线中添加检查；“penstock profile TABLE” 可以推荐规则。</translation>
    </message>
    <message>
        <source>Choose a rule to see its history.</source>
        <translation>选择一条规则以查看历史。</translation>
    </message>
    <message>
        <source>Go to the run</source>
        <translation>查看运行</translation>
    </message>
    <message>
        <source>Quality</source>
        <translation>数据质量</translation>
    </message>
    <message>
        <source>Mark as an incident…</source>
        <translation>标记为事故…</translation>
    </message>
    <message>
        <source>Accept the level…</source>
        <translation>接受新水平…</translation>
    </message>
    <message>
        <source>Unmark…</source>
        <translation>取消标记…</translation>
    </message>
    <message>
        <source>an incident: %1</source>
        <translation>事故：%1</translation>
    </message>
    <message>
        <source>the new level: %1</source>
        <translation>新水平：%1</translation>
    </message>
    <message>
        <source>Choose a date that was checked.</source>
        <translation>请选择一个检查过的日期。</translation>
    </message>
    <message>
        <source>%1 on %2</source>
        <translation>%1（%2）</translation>
    </message>
    <message>
        <source>Measured</source>
        <translation>实测值</translation>
    </message>
    <message>
        <source>Limit</source>
        <translation>阈值</translation>
    </message>
    <message>
        <source>Expected</source>
        <translation>预期范围</translation>
    </message>
</context>
<context>
    <name>penstock::QuickOpen</name>
    <message>
        <source>Nothing matches.</source>
        <translation>没有匹配项。</translation>
    </message>
    <message>
        <source>Go to</source>
        <translation>跳转</translation>
    </message>
    <message>
        <source>A pipeline or a page</source>
        <translation>流水线或页面</translation>
    </message>
</context>
<context>
    <name>penstock::RowLookUp</name>
    <message>
        <source>Look up</source>
        <translation>查询</translation>
    </message>
    <message>
        <source>Column</source>
        <translation>列</translation>
    </message>
    <message>
        <source>Value</source>
        <translation>值</translation>
    </message>
    <message>
        <source>Key</source>
        <translation>键</translation>
    </message>
    <message>
        <source>A row</source>
        <translation>单行查询</translation>
    </message>
    <message>
        <source>Type a key, or click a hot one. The row comes from the store, past any cache.</source>
        <translation>输入一个键，或点击热点键。数据直接读自存储，不经过缓存。</translation>
    </message>
    <message>
        <source>A key of %1</source>
        <translation>%1 的键</translation>
    </message>
    <message>
        <source>A viewer cannot read rows</source>
        <translation>只读用户不能读取数据行</translation>
    </message>
    <message>
        <source>Asking the store…</source>
        <translation>正在查询存储…</translation>
    </message>
    <message>
        <source>%1 has no row with the key “%2”.</source>
        <translation>%1 中没有键为“%2”的行。</translation>
    </message>
    <message>
        <source>The row has only its key.</source>
        <translation>该行只有键。</translation>
    </message>
</context>
<context>
    <name>penstock::RulesView</name>
    <message>
        <source>No rule has been judged here.</source>
        <translation>这里还没有规则结果。</translation>
    </message>
    <message>
        <source>Verdict</source>
        <translation>结论</translation>
    </message>
    <message>
        <source>Rule</source>
        <translation>规则</translation>
    </message>
    <message>
        <source>Found</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>No sample is kept.</source>
        <translation>未保留样本。</translation>
    </message>
    <message>
        <source>Copy the SQL that finds them</source>
        <translation>复制查询问题行的 SQL</translation>
    </message>
    <message>
        <source>Bad rows: %1</source>
        <translation>问题行：%1</translation>
    </message>
</context>
<context>
    <name>penstock::RunsView</name>
    <message>
        <source>Whole run</source>
        <translation>整次运行</translation>
    </message>
    <message>
        <source>This pipeline has not run yet. Trigger it to see it here.</source>
        <translation>此流水线尚未运行。触发后即可在这里查看。</translation>
    </message>
    <message>
        <source>Trends show once the pipeline has run.</source>
        <translation>流水线运行后即可查看趋势。</translation>
    </message>
    <message>
        <source>Grid</source>
        <translation>网格</translation>
    </message>
    <message>
        <source>Graph</source>
        <translation>依赖图</translation>
    </message>
    <message>
        <source>Timeline</source>
        <translation>时间线</translation>
    </message>
    <message>
        <source>Durations</source>
        <translation>耗时趋势</translation>
    </message>
    <message>
        <source>Older runs</source>
        <translation>更早的运行</translation>
    </message>
    <message>
        <source>Newest</source>
        <translation>最新</translation>
    </message>
    <message>
        <source>Cancel…</source>
        <translation>取消…</translation>
    </message>
    <message>
        <source>Mark…</source>
        <translation>标记…</translation>
    </message>
    <message>
        <source>Retry…</source>
        <translation>重试…</translation>
    </message>
    <message>
        <source>Run %1 for %2</source>
        <translation>第 %1 次运行，日期 %2</translation>
    </message>
</context>
<context>
    <name>penstock::ServingPage</name>
    <message>
        <source>Switch…</source>
        <translation>切换…</translation>
    </message>
    <message>
        <source>Switch</source>
        <translation>切换</translation>
    </message>
    <message>
        <source>Back home</source>
        <translation>回到主集群</translation>
    </message>
    <message>
        <source>All tables of %1</source>
        <translation>%1 的所有表</translation>
    </message>
    <message>
        <source>Cluster</source>
        <translation>集群</translation>
    </message>
    <message>
        <source>Reads and writes go to the home cluster</source>
        <translation>读写转到主集群</translation>
    </message>
    <message>
        <source>Reads and writes go to %1</source>
        <translation>读写转到 %1</translation>
    </message>
    <message>
        <source>Rows lost</source>
        <translation>数据丢失</translation>
    </message>
    <message>
        <source>Table</source>
        <translation>表</translation>
    </message>
    <message>
        <source>State</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>Store</source>
        <translation>存储</translation>
    </message>
    <message>
        <source>Cache</source>
        <translation>缓存</translation>
    </message>
    <message>
        <source>Requests a second</source>
        <translation>每秒请求数</translation>
    </message>
    <message>
        <source>Failed or shed</source>
        <translation>失败或限流</translation>
    </message>
    <message>
        <source>Cache hits</source>
        <translation>缓存命中率</translation>
    </message>
    <message>
        <source>Key</source>
        <translation>键</translation>
    </message>
    <message>
        <source>Of reads</source>
        <translation>读取占比</translation>
    </message>
    <message>
        <source>Process</source>
        <translation>进程</translation>
    </message>
    <message>
        <source>Address</source>
        <translation>地址</translation>
    </message>
    <message>
        <source>Last heard</source>
        <translation>最近上报</translation>
    </message>
    <message>
        <source>No table is served yet. Add one under “served” in penstock.yaml.</source>
        <translation>还没有在线表。请在 penstock.yaml 的“served”下添加。</translation>
    </message>
    <message>
        <source>No key stands out.</source>
        <translation>没有明显的热点键。</translation>
    </message>
    <message>
        <source>Nothing is serving. Add “serving” to penstock.yaml, or run “penstock serve”.</source>
        <translation>没有服务进程。请在 penstock.yaml 中添加“serving”，或运行“penstock serve”。</translation>
    </message>
    <message>
        <source>No request has come in the last minute.</source>
        <translation>最近一分钟没有请求。</translation>
    </message>
    <message>
        <source>Serving</source>
        <translation>在线服务</translation>
    </message>
    <message>
        <source>Over about the last minute</source>
        <translation>最近约一分钟</translation>
    </message>
    <message>
        <source>Hot keys</source>
        <translation>热点键</translation>
    </message>
    <message>
        <source>Processes</source>
        <translation>进程</translation>
    </message>
    <message>
        <source>Latency</source>
        <translation>延迟</translation>
    </message>
    <message>
        <source>Latency of %1</source>
        <translation>%1 的延迟</translation>
    </message>
    <message>
        <source>Hidden from viewers</source>
        <translation>对只读用户隐藏</translation>
    </message>
    <message>
        <source>%1 answered  ·  %2 without a row  ·  %3 refused  ·  %4 shed  ·  %5 failed</source>
        <translation>成功 %1  ·  无此行 %2  ·  拒绝 %3  ·  限流 %4  ·  失败 %5</translation>
    </message>
    <message>
        <source>Requests</source>
        <translation>请求</translation>
    </message>
    <message>
        <source>more</source>
        <translation>更长</translation>
    </message>
</context>
<context>
    <name>penstock::Session</name>
    <message>
        <source>The daemon has gone away</source>
        <translation>与守护进程的连接已断开</translation>
    </message>
</context>
<context>
    <name>penstock::TaskPane</name>
    <message>
        <source>Choose a run or a task above.</source>
        <translation>请在上方选择运行或任务。</translation>
    </message>
    <message>
        <source>Task</source>
        <translation>任务</translation>
    </message>
    <message>
        <source>Took</source>
        <translation>耗时</translation>
    </message>
    <message>
        <source>Result</source>
        <translation>结果</translation>
    </message>
    <message>
        <source>Log</source>
        <translation>日志</translation>
    </message>
    <message>
        <source>Rules</source>
        <translation>规则</translation>
    </message>
    <message>
        <source>Waits for %1</source>
        <translation>正在等待：%1</translation>
    </message>
    <message>
        <source>run %1</source>
        <translation>第 %1 次运行</translation>
    </message>
    <message>
        <source>SQL</source>
        <translation>SQL</translation>
    </message>
    <message>
        <source>Command</source>
        <translation>命令</translation>
    </message>
    <message>
        <source>Settings</source>
        <translation>设置</translation>
    </message>
    <message>
        <source>Run %1</source>
        <translation>第 %1 次运行</translation>
    </message>
</context>
<context>
    <name>penstock::TimelineView</name>
    <message>
        <source>The timeline shows once the pipeline has a run.</source>
        <translation>流水线运行后即可查看时间线。</translation>
    </message>
    <message>
        <source>Task</source>
        <translation>任务</translation>
    </message>
    <message>
        <source>Queued</source>
        <translation>排队</translation>
    </message>
    <message>
        <source>Took</source>
        <translation>耗时</translation>
    </message>
</context>
<context>
    <name>penstock::TransfersPage</name>
    <message>
        <source>Table</source>
        <translation>表</translation>
    </message>
    <message>
        <source>Last load</source>
        <translation>最近一次导入</translation>
    </message>
    <message>
        <source>None yet</source>
        <translation>暂无</translation>
    </message>
    <message>
        <source>Holds the date</source>
        <translation>数据日期</translation>
    </message>
    <message>
        <source>Loaded</source>
        <translation>导入时间</translation>
    </message>
    <message>
        <source>By</source>
        <translation>来源流水线</translation>
    </message>
    <message>
        <source>Rows</source>
        <translation>行数</translation>
    </message>
    <message>
        <source>Rows a second</source>
        <translation>每秒行数</translation>
    </message>
    <message>
        <source>Date</source>
        <translation>日期</translation>
    </message>
    <message>
        <source>Written</source>
        <translation>写入</translation>
    </message>
    <message>
        <source>Deleted</source>
        <translation>删除</translation>
    </message>
    <message>
        <source>Unchanged</source>
        <translation>未变</translation>
    </message>
    <message>
        <source>Rejected</source>
        <translation>拒绝</translation>
    </message>
    <message>
        <source>Took</source>
        <translation>耗时</translation>
    </message>
    <message>
        <source>Nothing is published yet. Add a served table to penstock.yaml, and a transfer to a pipeline.</source>
        <translation>还没有发布数据。请在 penstock.yaml 中添加 served 表，并在流水线中添加 transfer。</translation>
    </message>
    <message>
        <source>It has had no load.</source>
        <translation>还没有导入记录。</translation>
    </message>
    <message>
        <source>Transfers</source>
        <translation>数据传输</translation>
    </message>
    <message>
        <source>Rows in each load</source>
        <translation>每次导入的行数</translation>
    </message>
    <message>
        <source>Loads of %1</source>
        <translation>%1 的导入记录</translation>
    </message>
</context>
<context>
    <name>penstock::WelcomeScreen</name>
    <message>
        <source>Projects that you open will be listed here.</source>
        <translation>打开过的项目会列在这里。</translation>
    </message>
    <message>
        <source>Computes tables on a schedule, checks them, and publishes only the good ones.</source>
        <translation>按计划计算数据表，检查质量，只发布合格的数据。</translation>
    </message>
    <message>
        <source>Recent</source>
        <translation>最近使用</translation>
    </message>
    <message>
        <source>Forget</source>
        <translation>移除</translation>
    </message>
</context>
<context>
    <name>penstock::Workspace</name>
    <message>
        <source>Start the daemon</source>
        <translation>启动守护进程</translation>
    </message>
    <message>
        <source>Overview</source>
        <translation>总览</translation>
    </message>
    <message>
        <source>Pipelines</source>
        <translation>流水线</translation>
    </message>
    <message>
        <source>Quality</source>
        <translation>数据质量</translation>
    </message>
    <message>
        <source>Alerts</source>
        <translation>告警</translation>
    </message>
    <message>
        <source>Transfers</source>
        <translation>数据传输</translation>
    </message>
    <message>
        <source>%1. What you see may be out of date; trying again…</source>
        <translation>%1。显示的内容可能已过时，正在重连…</translation>
    </message>
    <message>
        <source>Pipeline</source>
        <translation>流水线</translation>
    </message>
    <message>
        <source>Page</source>
        <translation>页面</translation>
    </message>
    <message>
        <source>Serving</source>
        <translation>在线服务</translation>
    </message>
    <message>
        <source>Counters</source>
        <translation>计数器</translation>
    </message>
</context>
</TS>
