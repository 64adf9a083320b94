// German. Model-written, and not checked by a native speaker.

/** @type {import("../language.js").Words} */
export default {
  shop: "Demo-Shop",
  toSales: "Zu den Aktionen",
  home: {
    welcome: "Willkommen",
    notLoggedIn: "Sie sind im Shop nicht angemeldet.",
    orders: "Ihre Bestellungen, wie Doorbusters Webhooks sie dem Shop gemeldet haben:",
    noOrders: "Dem Shop sind keine Bestellungen von Ihnen bekannt.",
    logOut: "Vom Shop abmelden",
  },
  login: {
    title: "Anmelden",
    accounts:
      "Es gibt 1.000 Demo-Konten. Nehmen Sie eine Telefonnummer von {first} bis {last} und das Passwort „{password}“. Die Konten bis {lastMember} gehören zur Gruppe „{group}“ mit Vorabzugang.",
    phone: "Telefonnummer",
    password: "Passwort",
    wrong: "Telefonnummer oder Passwort ist falsch.",
    noAnswer: "Der Shop hat nicht geantwortet. Bitte versuchen Sie es erneut.",
    handingOver: "Weiter zur Aktion",
    proceed: "Weiter",
  },
  checkout: {
    title: "Kasse",
    total: "Gesamt",
    heldUntil:
      "Zahlen Sie bis {time}, dann sind Ihnen die Artikel sicher. Danach können sie an andere gehen, und Ihre Zahlung würde erstattet.",
    test: "Dies ist eine Testzahlung.",
    noMoney: "Es wird keine Karte verlangt, und es fließt kein Geld.",
    pay: "Testzahlung über {amount} ausführen",
    retry:
      "Der Shop konnte Ihre Bestellung eben nicht prüfen und hat deshalb keine Zahlung angenommen. Bitte versuchen Sie es erneut.",
    nothingCharged: "Es wurde nichts abgebucht.",
    toOrder: "Zurück zur Bestellung",
    tryAgain: "Erneut versuchen",
    unconfirmed: {
      title: "Noch nicht bestätigt",
      text: "Der Shop hat Ihre Testzahlung über {amount} erhalten, konnte sie aber noch nicht bei der Aktion bestätigen. Ein neuer Versuch zahlt nicht doppelt.",
    },
    unchecked: {
      title: "Ihre Bestellung lässt sich gerade nicht prüfen",
      text: "Die Aktion antwortet nicht. Der Shop weiß deshalb nicht, ob die Bestellung bezahlt oder noch reserviert ist, und nimmt so lange keine Zahlung an.",
    },
    notYours: {
      title: "Melden Sie sich an, um die Bestellung zu sehen",
      text: "Sie öffnet sich nur für das Konto, das sie aufgegeben hat.",
    },
  },
  outcomes: {
    paid: {
      title: "Bezahlt",
      text: "Ihre Zahlung über {amount} ist bestätigt.",
    },
    shipped: {
      title: "Unterwegs",
      text: "Ihre Zahlung über {amount} ist bestätigt, und die Bestellung ist versandt.",
    },
    expired: {
      title: "Die Zahlungsfrist ist abgelaufen",
      text: "Die Artikel sind nicht mehr für Sie reserviert.",
    },
    cancelled: {
      title: "Diese Bestellung wurde storniert",
      text: "Sie kann nicht mehr bezahlt werden.",
    },
    refund_due: {
      title: "Eine Erstattung steht aus",
      text: "Ihre Zahlung über {amount} kam nach dem Ende der Reservierung, und die Bestellung kann nicht erfüllt werden. Ein echter Shop würde das Geld jetzt erstatten.",
    },
    refunded: {
      title: "Erstattet",
      text: "Ihre Zahlung über {amount} wurde erstattet.",
    },
    other: {
      title: "Diese Bestellung kann hier nicht bezahlt werden",
      text: "Mehr steht auf ihrer Seite bei der Aktion.",
    },
  },
  reasons: {
    cancelled_by_buyer: "Sie haben sie storniert.",
    cancelled_by_operator: "Der Shop hat die Bestellung storniert.",
    sold_out: "Die Artikel sind an andere gegangen.",
    limit_reached: "Sie haben das Limit mit einer anderen Bestellung erreicht.",
    forbidden: "Dieses Konto kann bei dieser Aktion nicht kaufen.",
    settled: "Die Aktion ist beendet.",
  },
  states: {
    held: "Zahlung offen",
    paid: "bezahlt",
    shipped: "versandt",
    expired: "abgelaufen",
    cancelled: "storniert",
    refund_due: "wird erstattet",
    refunded: "erstattet",
    other: "siehe Aktion",
  },
  problems: {
    notFound: {
      title: "Nicht gefunden",
      text: "Diese Seite gibt es im Shop nicht.",
    },
    foreignForm: {
      title: "Abgelehnt",
      text: "Formulare werden nur von {origin} angenommen.",
    },
    tooLarge: {
      title: "Zu groß",
      text: "Eine Anfrage darf höchstens {bytes} Byte haben.",
    },
    fault: {
      title: "Etwas ist schiefgegangen",
      text: "Die Ursache steht im Protokoll des Shops.",
    },
    badReturn: {
      title: "Fehlerhafter Link",
      text: "Das return_to des Links muss ein Pfad auf der Website der Aktion sein, etwa /sales/spring-drop.",
    },
    badLink: {
      title: "Dieser Link zur Kasse ist ungültig",
      text: "Er ist unvollständig oder wurde verändert. Öffnen Sie ihn erneut über Ihre Bestellung.",
    },
    oldLink: {
      title: "Dieser Link zur Kasse ist zu alt",
      text: "Was daraus wurde, sehen Sie in Ihren Bestellungen bei der Aktion.",
    },
    deletedOrder: {
      title: "Diese Bestellung gibt es nicht mehr",
      text: "Die Aktion kennt sie nicht, daher kann sie nicht bezahlt werden.",
    },
  },
  sizeGuide: {
    title: "Größentabelle",
    tops: "Hoodies und T-Shirts, in Zentimetern",
    size: "Größe",
    chest: "Brustumfang",
    length: "Länge",
    caps: "Die Größe einer Kappe ist Ihr Kopfumfang in Zentimetern, knapp über den Ohren. Zwischen zwei Größen nehmen Sie die größere.",
  },
  terms: {
    title: "Bedingungen",
    paragraphs: [
      "Dies ist eine Demonstration. Es wird nichts verkauft oder versandt, und es fließt kein Geld.",
      "Eine Bestellung reserviert ihre Artikel bis zum Ende der Zahlungsfrist. Jede Aktion nennt die Höchstmenge pro Person.",
    ],
  },
  privacy: {
    title: "Datenschutz",
    paragraphs: [
      "Die Konten sind erfunden. Der Shop setzt ein Cookie für Ihre Anmeldung und vergisst alles, wenn er beendet wird.",
      "Die Aktion erhält Kennung, Namen und Gruppen Ihres Kontos, aber nie Telefonnummer oder Passwort.",
    ],
  },
};
