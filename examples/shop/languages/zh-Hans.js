// Simplified Chinese. Model-written, and not checked by a native speaker.

/** @type {import("../language.js").Words} */
export default {
  shop: "演示商店",
  toSales: "前往抢购活动",
  home: {
    welcome: "欢迎",
    notLoggedIn: "您尚未登录商店。",
    orders: "您的订单（来自 Doorbuster 发给商店的 Webhook 通知）：",
    noOrders: "商店还没有收到您的订单。",
    logOut: "退出商店登录",
  },
  login: {
    title: "登录",
    accounts:
      "共有 1,000 个演示账号。可使用 {first} 至 {last} 之间的任一手机号，密码为“{password}”。{lastMember} 及之前的账号属于“{group}”组，可提前购买。",
    phone: "手机号",
    password: "密码",
    wrong: "手机号或密码不正确。",
    noAnswer: "商店没有响应，请重试。",
    handingOver: "正在前往抢购活动",
    proceed: "继续",
  },
  checkout: {
    title: "结算",
    total: "合计",
    heldUntil: "请在 {time} 前付款以保留商品。逾期后商品可能售予他人，届时款项将退还给您。",
    test: "这是一笔测试付款。",
    noMoney: "无需银行卡，也不会产生真实扣款。",
    pay: "测试支付 {amount}",
    retry: "商店刚才无法核对您的订单，因此没有收款。请重试。",
    nothingCharged: "未产生任何扣款。",
    toOrder: "返回订单",
    tryAgain: "重试",
    unconfirmed: {
      title: "尚未确认",
      text: "商店已收到您 {amount} 的测试付款，但尚未得到抢购系统的确认。重试不会重复付款。",
    },
    unchecked: {
      title: "暂时无法核对订单",
      text: "抢购系统没有响应，商店无法得知此订单是否已付款或仍在保留。确认之前不会收款。",
    },
    notYours: {
      title: "请登录后查看此订单",
      text: "只有下单的账号才能查看。",
    },
  },
  outcomes: {
    paid: {
      title: "已付款",
      text: "您 {amount} 的付款已确认。",
    },
    shipped: {
      title: "已发货",
      text: "您 {amount} 的付款已确认，订单已发货。",
    },
    expired: {
      title: "付款时间已过",
      text: "商品已不再为您保留。",
    },
    cancelled: {
      title: "订单已取消",
      text: "此订单已无法付款。",
    },
    refund_due: {
      title: "等待退款",
      text: "您 {amount} 的付款在保留期结束后才到达，订单无法完成。真实的商店此时会退款。",
    },
    refunded: {
      title: "已退款",
      text: "您 {amount} 的付款已退还。",
    },
    other: {
      title: "此订单无法在这里付款",
      text: "详情请查看抢购活动中的订单页面。",
    },
  },
  reasons: {
    cancelled_by_buyer: "您取消了此订单。",
    cancelled_by_operator: "商店取消了此订单。",
    sold_out: "商品已售予其他顾客。",
    limit_reached: "您的其他订单已达到限购数量。",
    forbidden: "此账号无法参加本次抢购。",
    settled: "抢购活动已结束。",
  },
  states: {
    held: "待付款",
    paid: "已付款",
    shipped: "已发货",
    expired: "已超时",
    cancelled: "已取消",
    refund_due: "待退款",
    refunded: "已退款",
    other: "详见抢购活动",
  },
  problems: {
    notFound: {
      title: "页面不存在",
      text: "商店没有这个页面。",
    },
    foreignForm: {
      title: "请求被拒绝",
      text: "只接受来自 {origin} 的表单。",
    },
    tooLarge: {
      title: "请求过大",
      text: "请求最多只能有 {bytes} 字节。",
    },
    fault: {
      title: "出错了",
      text: "原因已记录在商店的日志中。",
    },
    badReturn: {
      title: "链接有误",
      text: "链接中的 return_to 必须是抢购网站上的路径，例如 /sales/spring-drop。",
    },
    badLink: {
      title: "结算链接无效",
      text: "链接不完整或已被改动。请从订单页面重新打开。",
    },
    oldLink: {
      title: "结算链接已过期",
      text: "订单的结果可在抢购网站的订单列表中查看。",
    },
    deletedOrder: {
      title: "此订单已不存在",
      text: "抢购系统中没有它的记录，因此无法付款。",
    },
  },
  sizeGuide: {
    title: "尺码指南",
    tops: "连帽衫和 T 恤（厘米）",
    size: "尺码",
    chest: "胸围",
    length: "衣长",
    caps: "帽子的尺码即耳朵上方的头围（厘米）。介于两个尺码之间时，请选较大的。",
  },
  terms: {
    title: "条款",
    paragraphs: [
      "这只是演示，不会真正销售或发货，也不会产生扣款。",
      "订单会将商品保留至付款期限结束。每场活动都会注明每人的限购数量。",
    ],
  },
  privacy: {
    title: "隐私",
    paragraphs: [
      "账号均为虚构。商店只使用一个用于登录的 Cookie，停止运行后不保留任何数据。",
      "抢购系统只会获得您的账号 ID、姓名和所属分组，不会获得手机号或密码。",
    ],
  },
};
