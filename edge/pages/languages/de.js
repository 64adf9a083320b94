// Written by a language model, and not reviewed by a native speaker.
/** @type {typeof import("./en.js").default} */
export default {
  turnstileLanguage: "de",
  sales: "Aktionen",
  myOrders: "Bestellungen",
  logIn: "Anmelden",
  logOut: "Abmelden",
  loggedInAs: "Angemeldet als",
  logOutFailed:
    "Sie sind noch angemeldet, da die Website nicht geantwortet hat. Bitte versuchen Sie es erneut.",
  loading: "Wird geladen…",
  notLoaded: "Die Website ist ausgelastet oder nicht erreichbar. Wir versuchen es weiter.",
  noAnswer: "Die Website hat nicht geantwortet. Bitte versuchen Sie es erneut.",
  tryAgain: "Erneut versuchen",
  reconnecting: "Website ausgelastet oder offline. Neuer Versuch…",
  offline: "Sie sind offline. Warten auf Verbindung…",
  allSales: "Alle Aktionen ansehen",
  noSales: "Zurzeit keine Aktionen",
  noSalesDetail: "Neue Aktionen erscheinen hier, sobald sie angekündigt sind.",
  noPage: "Seite nicht gefunden",
  noPageDetail: "Die Adresse ist möglicherweise falsch geschrieben oder veraltet.",
  reference: "Referenz für den Support:",
  preview: "Vorschau. Diese Aktion ist noch nicht öffentlich, und hier kann nichts gekauft werden.",
  noSale: "Aktion nicht gefunden",
  noSaleDetail:
    "Die Aktion ist vorbei oder die Adresse ist falsch. Ihre Käufe finden Sie unter „Bestellungen“.",
  failed: "Die Seite konnte nicht geladen werden",
  failedDetail:
    "Der Fehler liegt bei der Website, nicht bei Ihnen. Bitte versuchen Sie es später erneut.",
  loginFailed: "Anmeldung fehlgeschlagen",
  loginFailedDetail: "Möglicherweise hat sie zu lange gedauert. Bitte melden Sie sich erneut an.",
  noLogin: "Melden Sie sich im Shop an und folgen Sie dort dem Link zur Aktion.",
  test: "Testaktion",

  phases: {
    upcoming: "Demnächst",
    open: "Läuft",
    paused: "Pausiert",
    all_held: "Derzeit ausverkauft",
    sold_out: "Ausverkauft",
    ended: "Beendet",
    drawing: "Teilnahme beendet",
    drawn: "Ausgelost",
  },
  startsIn: "Beginnt in",
  publicIn: "Start für alle in",
  endsIn: "Endet in",
  closesIn: "Teilnahmeschluss in",
  drawIn: "Verlosung in",
  drawDue: "Warten auf die Verlosung…",
  endedAt: (time) => `Beendet am ${time}`,
  closedAt: (time) => `Teilnahme beendet am ${time}`,
  fromPrice: (price) => `Ab ${price}`,
  usualPrice: "Regulärer Preis ",
  saving: (share) => `${share} Rabatt`,
  stock: "Bestand",
  left: (units) => `Noch ${units}`,
  leftOf: (units, total) => `Noch ${units} von ${total}`,
  toWin: (units) => `${units} Stück in der Verlosung`,
  choose: "Wählen Sie einen Artikel",
  chooseUpTo: (limit) => `Wählen Sie bis zu ${limit} Stück`,
  chooseFirst: "Bitte treffen Sie zuerst eine Auswahl.",
  quantity: "Menge",
  fewer: "Menge verringern",
  more: "Menge erhöhen",
  badQuantity: (name, most) =>
    `Die Menge für „${name}“ muss eine ganze Zahl von 1 bis ${most} sein.`,
  onlyLeft: (units, name) => `${name}: nur noch ${units} Stück verfügbar.`,
  notEnough: (names) => `Leider nicht mehr in ausreichender Menge verfügbar: ${names}.`,
  tooManyLines: (most) => `Eine Bestellung kann höchstens ${most} verschiedene Artikel enthalten.`,
  terms: (limit, time) =>
    `Höchstens ${limit} Stück pro Person. Sie haben ${time} Zeit zum Bezahlen.`,
  limits: {
    sale: (limit) => `Höchstens ${limit} Stück pro Person in dieser Aktion.`,
    named: (limit, name) => `${name}: höchstens ${limit} Stück pro Person.`,
    owned: (units) => `Sie haben bereits ${units} Stück bestellt.`,
    counted: "Ihre früheren Bestellungen zählen mit.",
    kinds: { email: "E-Mail-Adresse", card: "Karte", address: "Anschrift" },
    countsBy: (kinds) => `Das Limit gilt auch pro ${kinds}.`,
    shared: {
      email:
        "Ein anderes Konto mit demselben Postfach hat bereits teilgenommen und zählt für das Limit mit.",
      card: "Mit dieser Karte wurde das Limit dieser Aktion bereits ausgeschöpft.",
      address: "Für diese Anschrift wurde das Limit dieser Aktion bereits ausgeschöpft.",
    },
  },

  window: {
    products: "Produkte",
    all: "Alle Produkte",
    more: "Mehr aus dieser Aktion",
    pictures: "Bilder",
    picture: (number) => `Bild ${number}`,
    waitlistOpen: "Warteliste offen",
    someWaitlist: "Warteliste für ausverkaufte Varianten",
    inBasket: "Im Warenkorb",
    ordered: "Bestellt",
    absent: "Nicht im Angebot",
    chips: { waitlist: "Warteliste", all_held: "Evtl. wieder da", sold_out: "Vergriffen" },
    add: "In den Warenkorb",
    addToWait: "Für die Warteliste auswählen",
    chooseThis: "Auswählen",
    swap: "Stattdessen diesen Artikel wählen",
    pickFirst: (option) => `Bitte zuerst auswählen: ${option}.`,
    noSuchItem: "Diese Kombination gibt es in dieser Aktion nicht.",
    added: (name) => `„${name}“ liegt in Ihrem Warenkorb.`,
    notAdded: (name) => `„${name}“ liegt noch nicht in Ihrem Warenkorb.`,
    alreadyHas: (names) => `Bereits in Ihrem Warenkorb: ${names}.`,
  },
  basket: {
    title: "Ihr Warenkorb",
    choice: "Ihre Auswahl",
    empty: "Noch nichts ausgewählt.",
    room: (units) => `Ihr Limit erlaubt noch ${units} Stück.`,
    full: "Damit ist Ihr Limit erreicht.",
    remove: "Entfernen",
    several: (number) => `${number} verschiedene Artikel`,
    lostItem: "Ein ausgewählter Artikel ist nicht mehr Teil der Aktion und wurde entfernt.",
  },

  winners: "Gewinner",
  noWinners: "Noch keine Gewinner.",
  showAll: (number) => `Alle anzeigen (${number})`,
  showFewer: "Weniger anzeigen",

  access: {
    early: {
      label: "Vorabzugang",
      member: (time) => `Sie haben Vorabzugang. Start für alle: ${time}.`,
      outsider: (time) => `Eingeladene sind zuerst dran. Start für Sie: ${time}.`,
      visitor: (time) =>
        `Eingeladen? Melden Sie sich für den Vorabzugang an. Start für alle: ${time}.`,
    },
    invited: {
      label: "Auf Einladung",
      member: () => "Sie sind zu dieser Aktion eingeladen.",
      outsider: () => "Für diese Aktion ist eine Einladung nötig. Dieses Konto hat keine.",
      visitor: () =>
        "Für diese Aktion ist eine Einladung nötig. Melden Sie sich an, um zu sehen, ob Sie eine haben.",
    },
  },

  goneEarly: (time) =>
    `Im Vorabzugang wurde alles vergeben. Was wieder frei wird, ist ab dem ${time} für alle erhältlich.`,

  buttons: {
    upcoming: "Noch nicht gestartet",
    buy: "Jetzt kaufen",
    enter: "An der Verlosung teilnehmen",
    join: "Auf die Warteliste",
    paused: "Pausiert",
    all_held: "Derzeit ausverkauft",
    sold_out: "Ausverkauft",
    arm: "Kaufen, sobald ich dran bin",
    armed: "Wird gekauft, sobald Sie dran sind",
    preview: "Nur Vorschau",
    barred: "Nicht verfügbar",
    partly_gone: "Teilweise ausverkauft",
    queue_full: "Die Warteliste ist voll",
    waiting: "Bereits auf der Warteliste",
    not_invited: "Nur auf Einladung",
    drawing: "Teilnahme beendet",
    drawn: "Verlosung beendet",
    ended: "Aktion beendet",
  },
  hints: {
    paused: "Der Shop hat die Aktion pausiert. Sie sehen hier, wenn es weitergeht.",
    all_held:
      "Einige Bestellungen sind noch unbezahlt, daher können Artikel wieder frei werden. Diese Seite aktualisiert sich automatisch.",
    join: "Frei werdende Artikel gehen der Reihe nach an die Warteliste. Der Eintrag ist kostenlos.",
    queue_full: "Vielleicht wird ein Platz frei. Diese Seite aktualisiert sich automatisch.",
    waiting:
      "Sie können nur auf eine Auswahl gleichzeitig warten. Um sie zu ändern, verlassen Sie zuerst die Warteliste.",
  },
  partlyGone: (names) =>
    `Ausverkauft: ${names}. Entfernen Sie Ausverkauftes, um mit dem Rest fortzufahren.`,
  orWaitForAll: "Oder setzen Sie sich mit der gesamten Auswahl auf die Warteliste.",
  costsPlace: (choice) =>
    `Mit diesem Kauf schöpfen Sie Ihr Limit aus und verlieren Ihren Wartelistenplatz für „${choice}“.`,
  placeIsVoid:
    "Ihre Bestellungen schöpfen Ihr Limit aus. Solange sie bestehen, bringt Ihnen Ihr Platz auf der Warteliste nichts.",
  cooldown: (time) =>
    `Bei dieser Aktion gilt eine Pause zwischen zwei Versuchen. Nächster Versuch möglich in ${time}.`,
  interrupted:
    "Die Seite wurde vor dem Abschluss neu geladen. Ihre Auswahl ist gespeichert. Bitte versuchen Sie es erneut.",
  notGot: (choice) => `Ihre neue Auswahl wurde nicht übernommen: ${choice}.`,
  enteredBefore: "Sie haben bereits teilgenommen, und eine Teilnahme lässt sich nicht ändern.",
  askedBefore: "Dies hatten Sie zuvor in einem anderen Tab oder auf einem anderen Gerät angefragt.",
  standing: {
    unknown:
      "Falls Sie hier eine Bestellung oder einen Platz haben, können wir das noch nicht anzeigen. Wir versuchen es weiter.",
    stale:
      "Die Website ist ausgelastet oder nicht erreichbar, daher ist dieser Stand evtl. veraltet. Wir versuchen es weiter.",
  },
  buying: "Kauf läuft…",
  sending: "Wird gesendet…",
  logInToBuy: "Zum Kaufen anmelden",
  logInToEnter: "Zum Teilnehmen anmelden",
  logInToJoin: "Anmelden für die Warteliste",
  logInForEntry: "Anmelden und Teilnahme ansehen",
  stopTrying: "Nicht weiter versuchen",
  buyAgain: "Erneut kaufen",
  backToSale: "Zurück zur Aktion",
  earlierOrders: "Frühere Bestellungen ansehen",
  stillToPay: (choice) => `Noch zu bezahlen: ${choice}`,
  steps: {
    asking: "",
    checking: "Warten auf die Sicherheitsprüfung oben. Sobald sie bestanden ist, geht es weiter.",
    crowded:
      "Der Andrang ist groß. Wir versuchen es weiter für Sie. Sie müssen die Seite nicht neu laden.",
    throttled:
      "Von diesem Konto oder Netzwerk kamen zu viele Versuche. Es geht gleich automatisch weiter.",
    unreachable: "Die Website antwortet nicht. Wir versuchen es weiter für Sie.",
    unverified:
      "Der Dienst für die Sicherheitsprüfung antwortet nicht. Wir versuchen es weiter für Sie.",
    sending: "",
    unanswered: "Noch keine Antwort. Wir fragen weiter nach. Dabei wird nichts doppelt gezählt.",
    pending: "Ihre Bestellung wird geprüft. Dies ist noch keine Zusage.",
    offline:
      "Lassen Sie diese Seite geöffnet. Sobald Sie wieder online sind, versuchen wir es erneut.",
  },
  noStorage:
    "Dieser Browser kann Ihren Fortschritt nicht speichern. Lassen Sie die Seite geöffnet oder sehen Sie später unter „Bestellungen“ nach.",
  loginLapsed: "Ihre Anmeldung ist abgelaufen. Bitte melden Sie sich erneut an.",
  loginEnds: (time) => `Ihre Anmeldung läuft am ${time} ab.`,
  renewLogin: "Jetzt verlängern",
  logInForResult:
    "Ein Kauf war in Bearbeitung. Melden Sie sich erneut an, um das Ergebnis zu sehen.",
  refusals: {
    sold_out: "Leider reicht der Bestand nicht mehr aus.",
    limit_reached:
      "Damit würden Sie das Limit pro Person überschreiten. Ihre bisherigen Käufe finden Sie unter „Bestellungen“.",
    not_started: "Die Aktion hat noch nicht begonnen.",
    paused: "Die Aktion ist pausiert. Versuchen Sie es erneut, sobald sie weitergeht.",
    ended: "Die Aktion ist beendet.",
    link_expired:
      "Der Versuch hat zu lange gedauert, es wurde nichts gekauft. Sie können es erneut versuchen.",
    invalid_link: "Der Versuch wurde nicht angenommen. Sie können es erneut versuchen.",
    not_found: "Diese Aktion oder dieser Artikel wird nicht mehr angeboten.",
    not_invited: "Für diese Aktion ist eine Einladung nötig. Dieses Konto hat keine.",
    forbidden:
      "Dieses Konto kann an dieser Aktion nicht teilnehmen. Falls das ein Irrtum ist, wenden Sie sich an den Shop.",
    challenge_failed:
      "Die Sicherheitsprüfung wurde nicht bestanden. Sie können es erneut versuchen.",
    challenge_unavailable:
      "Die Sicherheitsprüfung konnte nicht ausgeführt werden. Versuchen Sie es erneut. Klappt es wieder nicht, deaktivieren Sie Inhaltsblocker für diese Website.",
    not_your_turn: "Für diese Auswahl sind Sie noch nicht an der Reihe. Sie behalten Ihren Platz.",
    invalid_ticket: "Ihr Platz konnte nicht bestätigt werden. Wir prüfen ihn.",
    waitlist_full: "Die Warteliste ist leider voll.",
    already_exists:
      "Sie warten bereits auf etwas anderes. Um das zu ändern, verlassen Sie zuerst die Warteliste.",
    no_waitlist:
      "Die Warteliste ist zurzeit geschlossen. Möglicherweise sind wieder Artikel erhältlich.",
    unauthorized: "Ihre Anmeldung ist abgelaufen. Bitte melden Sie sich erneut an.",
  },
  refused: (cause) => `Das hat nicht geklappt: ${cause}`,

  room: {
    label: "Warteraum",
    opens: (time) => `Der Warteraum öffnet am ${time}`,
    stay: "Öffnen Sie diese Seite dann oder irgendwann vor dem Start, und Sie erhalten automatisch einen Platz.",
    logInFirst: "Für einen Platz in der Warteschlange müssen Sie angemeldet sein.",
    logIn: "Anmelden und Platz erhalten",
    joining: "Sie erhalten gleich Ihren Platz…",
    inRoom: "Sie sind im Warteraum",
    fair: "Alle, die zum Start hier sind, erhalten einen zufälligen Platz. Früher kommen oder neu laden bringt nichts.",
    crowded: "Es warten mehr Personen, als es Artikel gibt. Sie brauchen also etwas Glück.",
    shuffling: "Die Plätze werden verteilt…",
    inLine: "Sie sind in der Warteschlange",
    keeps: "Neu laden hilft nicht, kostet aber auch nicht Ihren Platz.",
    people: "Wartende",
    place: "Ihr Platz",
    wait: "Wartezeit",
    about: (amount) => `ca. ${amount}`,
    soon: "unter 1 Minute",
    outlooks: {
      likely: (name) => `${name}: reicht wahrscheinlich, bis Sie dran sind.`,
      possible: (name) => `${name}: reicht vielleicht, bis Sie dran sind.`,
      unlikely: (name) => `${name}: reicht wahrscheinlich nicht, bis Sie dran sind.`,
    },
    chooseAnother: "Sie können etwas anderes wählen, ohne Ihren Platz zu verlieren.",
    mayReturn: "Unbezahlte Artikel können wieder frei werden, und Sie behalten Ihren Platz.",
    far: "Die Warteliste ist nur für die, die weit vorn standen.",
    join: "Frei werdende Artikel gehen zuerst an die Warteliste, in der Reihenfolge der Warteschlange. Der Eintrag ist kostenlos.",
    mail: "Ist einer für Sie dabei, erhalten Sie eine E-Mail.",
    armed:
      "Lassen Sie diese Seite geöffnet, sie bestellt für Sie. Ihre Auswahl können Sie noch ändern.",
    disarm: "Nicht für mich kaufen",
    move: "Auf einem anderen Gerät fortfahren",
    moveHow:
      "Öffnen Sie dort diesen Link, melden Sie sich mit demselben Konto an und wählen Sie erneut.",
    copy: "Link kopieren",
    copied: "Kopiert",
    news: {
      moved: "Ihr Platz ist jetzt auch auf diesem Gerät.",
      foreign:
        "Der Platz aus diesem Link gehört zu einem anderen Konto oder gilt nicht mehr. Melden Sie sich mit jenem Konto an und öffnen Sie den Link erneut.",
      lost: "Ihr früherer Platz gilt nicht mehr. Dies ist ein neuer.",
    },
  },

  draw: {
    label: "Verlosung",
    terms: (limit, time) =>
      `Die Teilnahme ist kostenlos und lässt sich nicht ändern. Höchstens ${limit} Stück pro Person. Wer ausgelost wird, hat ${time} Zeit zum Bezahlen.`,
    title: "So funktioniert die Verlosung",
    how: "Ob Sie früh oder spät teilnehmen, spielt keine Rolle. Bei Teilnahmeschluss wird die Teilnahmeliste festgeschrieben, mit Pseudonymen veröffentlicht und dann in eine zufällige Rangfolge gebracht.",
    unpaid: "Was Gewinner nicht bezahlen, geht an die Nächsten in der Rangfolge.",
    drand: (round) =>
      `Der Zufallswert stammt aus Runde ${round} von drand, einer öffentlichen Zufallsquelle. Niemand kann ihn vor Teilnahmeschluss kennen.`,
    seed: "Diese Verlosung nutzt keine öffentliche Zufallsquelle, sondern einen Startwert, auf den sich der Shop vorab festgelegt hat. Der Shop kann ihn nicht ändern, aber kennen. Das schützt weniger vor Eingriffen des Betreibers.",
    frozenLate:
      "Die Liste wurde erst festgeschrieben, als die Runde der Zufallsquelle schon veröffentlicht war. Der Betreiber könnte den Zufallswert also vorher gekannt haben.",
    entries: "Teilnahmen",
    winners: "Gewinner",
    at: "Zeitpunkt der Verlosung",
    commitment: "Hash des Startwerts",
    listHash: "Hash der Liste",
    reveal: "Offengelegter Wert",
    proof: "Öffentlichen Nachweis ansehen",
    verify: "Alle können das Ergebnis nachrechnen:",
  },
  entryStates: {
    entered: "Teilgenommen",
    waiting: "Auf Warteliste",
    won: "Zugeteilt",
    left: "Ausgetragen",
    lost: "Nicht zugeteilt",
    excluded: "Ausgeschlossen",
  },
  entry: {
    entered: {
      title: "Sie nehmen an der Verlosung teil",
      detail:
        "Das Ergebnis erscheint hier. Bewahren Sie den Beleg auf: Er weist Ihre Teilnahme nach.",
    },
    fetching: { title: "Die Verlosung hat stattgefunden", detail: "Ihr Ergebnis wird geladen…" },
    nextInDraw: {
      title: "Nicht ausgelost, aber auf der Warteliste",
      detail:
        "Bezahlt ein Gewinner nicht, rückt die nächste Person nach. Wenn Sie an der Reihe sind, sehen Sie es hier.",
    },
    waiting: {
      title: "Sie stehen auf der Warteliste",
      detail:
        "Wenn Sie an der Reihe sind, wird die Bestellung für Sie reserviert und hier angezeigt.",
    },
    left: {
      title: "Sie haben die Warteliste verlassen",
      detail: "Ihr Platz ist an die nächste Person gegangen.",
    },
    lostDraw: {
      title: "Diesmal hat es nicht geklappt",
      detail:
        "Sie wurden nicht ausgelost, und die Warteliste ist geschlossen. Sie müssen nichts bezahlen.",
    },
    lost: {
      title: "Sie sind leider nicht nachgerückt",
      detail: "Sie stehen nicht mehr auf der Warteliste. Sie müssen nichts bezahlen.",
    },
    excluded: {
      title: "Ihre Teilnahme wurde ausgeschlossen",
      detail:
        "Der Shop hat dieses Konto von der Aktion ausgeschlossen. Falls das ein Irrtum ist, wenden Sie sich an den Shop.",
    },
    wonDraw: "Sie wurden ausgelost!",
    offered: "Sie sind an der Reihe!",
    place: "Ihr Wartelistenplatz",
    made: "Teilgenommen am",
    joined: "Eingetragen am",
    rank: "Rang in der Verlosung",
    pseudonym: "Ihr Pseudonym",
    download: "Teilnahmebeleg herunterladen",
    howToCheck:
      "Nach der Verlosung prüft dieser Befehl, ob Ihre Teilnahme unverändert berücksichtigt wurde:",
  },
  placeOf: (place) => `Platz ${place}`,
  leave: {
    label: "Warteliste verlassen",
    question: "Warteliste verlassen? Sie erhalten diesen Platz nicht zurück.",
    yes: "Ja, verlassen",
    no: "Bleiben",
  },
  leaveUnanswered:
    "Es kam keine Antwort. Möglicherweise stehen Sie noch auf der Warteliste. Bitte versuchen Sie es erneut.",

  order: "Ihre Bestellung",
  noOrder: "Bestellung nicht gefunden",
  noOrderDetail: "Die Adresse ist falsch oder die Bestellung gehört zu einem anderen Konto.",
  noOrders: "Noch keine Bestellungen",
  noOrdersDetail: "Ihre Käufe erscheinen hier.",
  logInForOrders: "Anmelden und Bestellungen ansehen",
  lists: {
    orders: { title: "Käufe", older: "Ältere Bestellungen anzeigen" },
    entries: { title: "Verlosungen und Wartelisten", older: "Ältere Teilnahmen anzeigen" },
  },
  total: "Gesamt",
  orderNumber: "Bestellnr.",
  placed: "Bestellt am",
  timeToPay: "Restzeit zum Bezahlen",
  timeIsUp: "Die Zahlungsfrist ist abgelaufen. Ihre Bestellung wird geprüft…",
  pay: (total) => `${total} bezahlen`,
  noCheckout: "Der Shop teilt Ihnen mit, wie Sie bezahlen können.",
  cancel: {
    label: "Bestellung stornieren",
    question: "Bestellung stornieren? Die reservierte Ware geht zurück in den Verkauf.",
    yes: "Ja, stornieren",
    no: "Behalten",
  },
  cancelUnanswered:
    "Es kam keine Antwort. Möglicherweise wurde die Bestellung nicht storniert. Bitte versuchen Sie es erneut.",
  cancelTooLate: "Diese Bestellung kann nicht mehr storniert werden.",
  states: {
    pending: {
      label: "Unbestätigt",
      title: "Ihre Bestellung wird geprüft",
      detail: "Dies ist noch keine Zusage.",
    },
    held: {
      label: "Zu bezahlen",
      title: "Für Sie reserviert!",
      detail: "Bezahlen Sie rechtzeitig, damit die Reservierung nicht verfällt.",
    },
    paid: {
      label: "Bezahlt",
      title: "Kauf abgeschlossen",
      detail: "Ihre Zahlung ist eingegangen. Um alles Weitere kümmert sich der Shop.",
    },
    shipped: {
      label: "Versandt",
      title: "Unterwegs zu Ihnen",
      detail: "Der Shop hat Ihre Bestellung versandt.",
    },
    expired: {
      label: "Abgelaufen",
      title: "Die Zahlungsfrist ist abgelaufen",
      detail:
        "Für diese Bestellung ist nichts mehr reserviert. Falls Sie gerade bezahlt haben, wird das hier angezeigt.",
    },
    cancelled: {
      label: "Storniert",
      title: "Bestellung storniert",
      detail: "Für diese Bestellung ist nichts mehr reserviert.",
    },
    refund_due: {
      label: "Erstattung offen",
      title: "Ihnen steht eine Erstattung vom Shop zu",
      detail: "Ihre Zahlung ist eingegangen, aber die Bestellung kann nicht ausgeführt werden.",
    },
    refunded: {
      label: "Erstattet",
      title: "Betrag erstattet",
      detail: "Der Shop hat den Betrag für diese Bestellung erstattet.",
    },
    rejected: {
      label: "Nicht gekauft",
      title: "Die Bestellung ist nicht zustande gekommen",
      detail: "Es wurde nichts reserviert, und Sie müssen nichts bezahlen.",
    },
  },
  otherState: {
    title: "Ihre Bestellung",
    detail: "Bitte wenden Sie sich zu dieser Bestellung an den Shop.",
  },
  reasons: {
    "cancelled cancelled_by_buyer": "Sie haben die Bestellung storniert.",
    "cancelled cancelled_by_operator": "Der Shop hat sie storniert.",
    "refund_due sold_out": "Die Reservierung war beendet und der Rest ausverkauft.",
    "refund_due limit_reached":
      "Die Reservierung war beendet, und Sie hatten das Limit mit einer anderen Bestellung erreicht.",
    "refund_due forbidden":
      "Die Reservierung war beendet, und dieses Konto kann nicht mehr teilnehmen.",
    "refund_due settled": "Die Reservierung war beendet und die Aktion vorbei.",
    "refund_due cancelled_by_operator": "Der Shop hatte sie storniert.",
  },

  login: {
    withProvider: (name) => `Weiter mit ${name}`,
    withShop: "Shop-Konto verwenden",
    or: "oder",
    address: "E-Mail-Adresse",
    send: "Code senden",
    crowded: "Der Andrang ist sehr groß. Diese Seite versucht es weiter für Sie.",
    checkMail: "Sehen Sie in Ihr Postfach",
    sentTo: "Ein Code ist unterwegs an",
    orLink:
      "Geben Sie ihn hier ein oder öffnen Sie den Link in der E-Mail. Sehen Sie auch im Spam-Ordner nach.",
    code: "Code",
    shortCode: "Geben Sie den ganzen Code ein. Er steht im Betreff der E-Mail.",
    sendAgain: "Erneut senden",
    sentAgain: "Ein weiterer Code ist unterwegs. Jeder Code der letzten 10 Minuten gilt.",
    anotherAddress: "Andere Adresse verwenden",
    haveCode: "Ich habe schon einen Code",
    tryAgainIn: (time) => `Neuer Versuch möglich in ${time}.`,
    faults: {
      badAddress: "Geben Sie eine E-Mail-Adresse ein, etwa name@example.com.",
      wrongCode:
        "Dieser Code ist falsch, verbraucht oder zu alt. Jeder unbenutzte Code der letzten 10 Minuten gilt. Nach mehreren Fehlversuchen funktioniert nur noch der Link in der E-Mail.",
      throttled: "Aus diesem Netzwerk kamen zu viele Anfragen.",
      recipientLimit:
        "An diese Adresse wurden schon mehrere Codes gesendet. Der neueste gilt noch.",
      shopLimit: "Der Shop versendet gerade so viele Codes, wie er kann.",
      busy: "Die Website ist gerade ausgelastet. Bitte versuchen Sie es gleich noch einmal.",
      noMail: "Dieser Shop kann zurzeit keine Codes senden.",
    },
    failures: {
      denied: (name) => `Die Anmeldung mit ${name} wurde abgebrochen oder abgelehnt.`,
      expired: (name) =>
        `Die Anmeldung mit ${name} hat zu lange gedauert oder in einem anderen Browser begonnen. Bitte versuchen Sie es erneut.`,
      unavailable: (name) =>
        `Die Anmeldung mit ${name} funktioniert gerade nicht. Bitte versuchen Sie es gleich noch einmal.`,
    },
    linkFor: "Dieser Link meldet Sie an als",
    replaces: (name) => `Sie sind dann nicht mehr als ${name} angemeldet.`,
    spentLink: "Dieser Link wurde bereits verwendet oder ist älter als 10 Minuten.",
    newCode: "Neuen Code anfordern",
    notMine: "Das ist nicht meine Adresse",
    switchAccount: "Anderes Konto verwenden",
  },
  reminder: {
    set: "Erinnerung erhalten",
    isSet: (address) => `Eine Erinnerung an ${address} ist eingerichtet.`,
    undo: "Erinnerung löschen",
    faults: {
      busy: "Die Website ist gerade ausgelastet. Bitte versuchen Sie es gleich noch einmal.",
      started: "Die Aktion beginnt gerade. Für eine Erinnerung ist es zu spät.",
      noAddress: "Dieses Konto hat keine E-Mail-Adresse für eine Erinnerung.",
      unavailable: "Für diese Aktion sind keine Erinnerungen möglich.",
    },
  },
  unsubscribe: {
    title: "Erinnerungen abbestellen?",
    detail:
      "Damit enden alle Erinnerungen an Ihre Adresse. E-Mails zu Ihren Bestellungen sind nicht betroffen.",
    confirm: "Alle abbestellen",
    done: "Erinnerungen abbestellt",
    doneDetail: "Auf der Seite einer Aktion können Sie jederzeit eine neue einrichten.",
    badLink: "Dieser Link funktioniert nicht",
    badLinkDetail: "Vielleicht ist er unvollständig. Öffnen Sie ihn erneut aus der E-Mail.",
  },
  shipping: {
    to: (countries) => `Lieferländer: ${countries}.`,
    toMany: (number) => `Lieferung in ${number} Länder.`,
    free: "Der Versand ist kostenlos.",
    costs: (price) => `Der Versand kostet ${price}.`,
    from: (price) => `Versand ab ${price}.`,
  },
  paying: {
    plusShipping: (total) => `${total} + Versand bezahlen`,
    atStripe: "Sie bezahlen bei Stripe und sehen dort vorher etwaige Versandkosten und Steuern.",
    opening: "Zahlungsseite wird geöffnet…",
    reopen: "Zurück zur Zahlungsseite",
    obstacles: {
      stripe: "Der Zahlungsdienst Stripe antwortet nicht.",
      site: "Die Website ist ausgelastet oder nicht erreichbar.",
    },
    keepsTrying: "Diese Seite versucht es weiter für Sie.",
    tryLater:
      "Ihre Bestellung bleibt für die angezeigte Zeit reserviert. Bitte versuchen Sie es gleich noch einmal.",
    changed: "Diese Bestellung kann gerade nicht bezahlt werden. Sie wird geprüft…",
  },
  charge: {
    confirming: "Wird bestätigt",
    fresh: {
      title: "Ihre Zahlung wird bestätigt",
      detail: "Das dauert meist nur wenige Sekunden. Sie müssen nicht erneut bezahlen.",
    },
    capturing: {
      title: "Ihre Zahlung wird bestätigt",
      detail:
        "Ihre Zahlung ist genehmigt, Stripe muss sie noch abschließen. Die Bestellung bleibt so lange reserviert. Bitte bezahlen Sie nicht erneut. Das Ergebnis erscheint hier und bei Ihren Bestellungen.",
    },
    unreported: {
      title: "Noch keine Nachricht von Stripe",
      detail:
        "Stripe hat für diese Bestellung keine Zahlung gemeldet. Falls Sie bezahlt haben, bezahlen Sie nicht erneut: Diese Seite prüft weiter, und abgebucht wird nur, wenn Sie die Bestellung erhalten.",
    },
    nothing: "Es wurde nichts abgebucht.",
    declined: "Die Zahlung ist fehlgeschlagen. Es wurde nichts abgebucht.",
    pageClosed: "Die Zahlungsseite wurde geschlossen. Es wurde nichts abgebucht.",
    released: {
      title: "Die Bestellung ist nicht zustande gekommen",
      detail:
        "Für diese Zahlung wurde nichts abgebucht. Ihre Bank zeigt sie vielleicht noch einige Tage als vorgemerkt an.",
    },
    releases: {
      limit_reached:
        "Sie hatten das Limit dieser Aktion bereits mit einer anderen Bestellung erreicht.",
      sold_out: "Die Reservierung war vor Ihrer Zahlung beendet und der Rest ausverkauft.",
      settled: "Die Reservierung war vor Ihrer Zahlung beendet und die Aktion vorbei.",
      forbidden: "Dieses Konto kann an dieser Aktion nicht mehr teilnehmen.",
      cancelled_by_operator: "Der Shop hatte die Bestellung storniert.",
    },
    refunding: {
      label: "Erstattung läuft",
      title: "Ihre Erstattung läuft",
      detail: "Der Betrag wird auf Ihr Zahlungsmittel zurückgebucht.",
    },
    refunded: {
      label: "Erstattet",
      title: "Betrag erstattet",
      detail:
        "Der Betrag wurde auf Ihr Zahlungsmittel zurückgebucht. Bis Ihre Bank ihn anzeigt, können einige Tage vergehen.",
    },
    refund_failed: {
      label: "Erstattung offen",
      title: "Ihnen steht eine Erstattung vom Shop zu",
      detail:
        "Die Erstattung ist fehlgeschlagen. Der Shop kann das sehen. Fragen Sie dort nach, falls Sie nichts hören.",
    },
  },
  receipt: {
    shipping: "Versand",
    tax: "Steuern",
    taxIncluded: "Davon Steuern",
    charged: "Abgebucht",
    refunded: "Erstattet",
    refundedInAll: "Insgesamt erstattet",
    carrier: "Versand mit:",
    trackingNumber: "Sendungsnummer:",
    track: "Sendung verfolgen",
    shipTo: "Lieferanschrift",
  },
  free: {
    entry: "Die Teilnahme ist kostenlos und lässt sich nicht ändern.",
    waiting:
      "Wenn Ware zurückkommt und Sie an der Reihe sind, gehört sie Ihnen. Das sehen Sie dann hier.",
    won: {
      label: "Bestätigt",
      detail: "Ihre Bestellung ist bestätigt. Um alles Weitere kümmert sich der Shop.",
    },
    takenBack: {
      label: "Storniert",
      title: "Bestellung storniert",
      detail: "Der Shop hat diese Bestellung zurückgenommen.",
    },
  },
};
