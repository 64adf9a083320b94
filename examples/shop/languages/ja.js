// Japanese. Model-written, and not checked by a native speaker.

/** @type {import("../language.js").Words} */
export default {
  shop: "デモショップ",
  toSales: "セール一覧へ",
  home: {
    welcome: "ようこそ",
    notLoggedIn: "ショップにログインしていません。",
    orders: "Doorbuster の Webhook でショップに届いたご注文：",
    noOrders: "ショップに届いているご注文はありません。",
    logOut: "ショップからログアウト",
  },
  login: {
    title: "ログイン",
    accounts:
      "デモ用のアカウントが 1,000 件あります。{first} から {last} までの電話番号と、パスワード「{password}」をお使いください。{lastMember} までは先行販売の対象グループ「{group}」に入っています。",
    phone: "電話番号",
    password: "パスワード",
    wrong: "電話番号またはパスワードが正しくありません。",
    noAnswer: "ショップから応答がありません。もう一度お試しください。",
    handingOver: "セールに移動しています",
    proceed: "続ける",
  },
  checkout: {
    title: "お支払い",
    total: "合計",
    heldUntil:
      "{time} までにお支払いください。期限を過ぎると商品がほかのお客様に渡ることがあり、その場合は返金されます。",
    test: "これはテスト決済です。",
    noMoney: "カード情報は不要で、実際の請求もありません。",
    pay: "{amount} をテスト決済する",
    retry: "ご注文を確認できなかったため、決済は行われませんでした。もう一度お試しください。",
    nothingCharged: "請求は発生していません。",
    toOrder: "注文に戻る",
    tryAgain: "もう一度試す",
    unconfirmed: {
      title: "まだ確認できていません",
      text: "{amount} のテスト決済を受け付けましたが、セール側での確認がまだです。もう一度試しても二重に支払われることはありません。",
    },
    unchecked: {
      title: "現在ご注文を確認できません",
      text: "セール側から応答がないため、お支払い済みか、まだ確保中かがわかりません。確認できるまで決済は受け付けません。",
    },
    notYours: {
      title: "この注文を見るにはログインしてください",
      text: "注文したアカウントでのみ表示できます。",
    },
  },
  outcomes: {
    paid: {
      title: "お支払い済み",
      text: "{amount} のお支払いを確認しました。",
    },
    shipped: {
      title: "発送済み",
      text: "{amount} のお支払いを確認し、商品を発送しました。",
    },
    expired: {
      title: "お支払い期限が過ぎました",
      text: "商品の確保は終了しました。",
    },
    cancelled: {
      title: "この注文はキャンセルされました",
      text: "お支払いはできません。",
    },
    refund_due: {
      title: "返金予定です",
      text: "{amount} のお支払いが確保の終了後に届いたため、商品をご用意できません。実際のショップでは、ここで返金されます。",
    },
    refunded: {
      title: "返金済み",
      text: "{amount} を返金しました。",
    },
    other: {
      title: "この注文はここではお支払いできません",
      text: "詳しくはセールの注文ページをご覧ください。",
    },
  },
  reasons: {
    cancelled_by_buyer: "お客様がキャンセルしました。",
    cancelled_by_operator: "ショップが注文をキャンセルしました。",
    sold_out: "商品はほかのお客様に渡りました。",
    limit_reached: "別のご注文で購入上限に達しています。",
    forbidden: "このアカウントでは、このセールで購入できません。",
    settled: "セールは終了しました。",
  },
  states: {
    held: "お支払い待ち",
    paid: "お支払い済み",
    shipped: "発送済み",
    expired: "期限切れ",
    cancelled: "キャンセル済み",
    refund_due: "返金予定",
    refunded: "返金済み",
    other: "セールで確認",
  },
  problems: {
    notFound: {
      title: "ページが見つかりません",
      text: "このページはショップにありません。",
    },
    foreignForm: {
      title: "受け付けられません",
      text: "{origin} からのフォームのみ受け付けます。",
    },
    tooLarge: {
      title: "サイズが大きすぎます",
      text: "リクエストは最大 {bytes} バイトです。",
    },
    fault: {
      title: "問題が発生しました",
      text: "原因はショップのログに記録されています。",
    },
    badReturn: {
      title: "リンクが正しくありません",
      text: "リンクの return_to には、/sales/spring-drop のようなセールサイト内のパスを指定してください。",
    },
    badLink: {
      title: "このお支払いリンクは無効です",
      text: "リンクが途切れているか、変更されています。注文ページから開き直してください。",
    },
    oldLink: {
      title: "このお支払いリンクは期限切れです",
      text: "ご注文の状況は、セールの注文一覧でご確認ください。",
    },
    deletedOrder: {
      title: "この注文は存在しません",
      text: "セール側に記録がないため、お支払いはできません。",
    },
  },
  sizeGuide: {
    title: "サイズガイド",
    tops: "パーカー・Tシャツ（cm）",
    size: "サイズ",
    chest: "胸囲",
    length: "着丈",
    caps: "キャップのサイズは、耳のすぐ上で測った頭囲（cm）です。迷ったら大きいほうをお選びください。",
  },
  terms: {
    title: "利用規約",
    paragraphs: [
      "これはデモです。実際の販売、発送、請求は行われません。",
      "ご注文の商品は、お支払い期限まで確保されます。お一人様の購入上限は各セールに記載されています。",
    ],
  },
  privacy: {
    title: "プライバシー",
    paragraphs: [
      "アカウントは架空のものです。ショップはログイン用の Cookie を 1 つだけ使い、停止するとすべてのデータが消えます。",
      "セール側に渡るのはアカウントの ID、名前、グループのみで、電話番号やパスワードは渡りません。",
    ],
  },
};
