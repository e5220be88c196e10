// The usual run, and five ways of being ten times it.

const WORDS = "我们 需要 比较 供应商 价格 质量 交货 时间 保修 太阳能 灯具 电池 容量 订单 数量 运费 港口 合同 样品 检验 报告 客户 市场 工厂 材料 包装 标准 认证 付款 方式".split(" ");

/** About 100,000 tokens. It must fit in one argument of a command. */
function chineseText(): string {
  let [text, state] = ["", 1];
  for (let count = 1; text.length < 40_000; count++) {
    state = (state * 48_271) % 2_147_483_647;
    text += `${WORDS[state % WORDS.length]}${count % 60 === 0 ? "。\n" : count % 7 === 0 ? "，" : ""}`;
  }
  return text;
}

export const SIZES = [
  ["Usual", "scenario=research"],
  ["500 steps", "scenario=stocktake&limit=500"],
  ["500k tokens", "bulk=32"],
  ["300 tools", "scenario=sprawl&plugins=300"],
  ["Chinese", `at.1.edit.user.1=0,0,${chineseText().replaceAll("\n", "%0A")}`],
  ["500 prefixes", "scenario=stocktake&limit=500&clock=second"],
] as const;
