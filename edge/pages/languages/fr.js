// Written by a language model, and not reviewed by a native speaker.
/** @type {typeof import("./en.js").default} */
export default {
  turnstileLanguage: "fr",
  sales: "Ventes flash",
  myOrders: "Commandes",
  logIn: "Connexion",
  logOut: "Déconnexion",
  loggedInAs: "Compte\u00a0:",
  logOutFailed:
    "Votre session est toujours ouverte, car le site n’a pas répondu. Veuillez réessayer.",
  loading: "Chargement…",
  notLoaded: "Le site est saturé ou injoignable. Cette page réessaie automatiquement.",
  noAnswer: "Le site n’a pas répondu. Veuillez réessayer.",
  tryAgain: "Réessayer",
  reconnecting: "Site saturé ou injoignable. Nouvel essai…",
  offline: "Vous êtes hors ligne. En attente du réseau…",
  allSales: "Voir toutes les ventes",
  noSales: "Aucune vente pour le moment",
  noSalesDetail: "Les prochaines ventes apparaîtront ici dès leur annonce.",
  noPage: "Page introuvable",
  noPageDetail: "L’adresse est peut-être erronée ou n’est plus valable.",
  reference: "Référence pour l’assistance :",
  preview: "Aperçu. Cette vente n’est pas encore publique et rien ne peut être acheté ici.",
  noSale: "Vente introuvable",
  noSaleDetail:
    "La vente est terminée ou l’adresse est erronée. Retrouvez vos achats dans «\u00a0Commandes\u00a0».",
  failed: "Impossible de charger cette page",
  failedDetail: "Le problème vient du site, pas de vous. Veuillez réessayer plus tard.",
  loginFailed: "La connexion a échoué",
  loginFailedDetail: "Elle a peut-être pris trop de temps. Reconnectez-vous pour continuer.",
  noLogin: "Connectez-vous sur la boutique, puis suivez son lien vers la vente.",
  test: "Vente test",

  phases: {
    upcoming: "À venir",
    open: "En cours",
    paused: "En pause",
    all_held: "Épuisé pour l’instant",
    sold_out: "Épuisé",
    ended: "Terminée",
    drawing: "Inscriptions closes",
    drawn: "Tirage effectué",
  },
  startsIn: "Commence dans",
  publicIn: "Ouverture à tous dans",
  endsIn: "Se termine dans",
  closesIn: "Clôture dans",
  drawIn: "Tirage dans",
  drawDue: "En attente du tirage…",
  endedAt: (time) => `Terminée le ${time}`,
  closedAt: (time) => `Inscriptions closes le ${time}`,
  fromPrice: (price) => `Dès ${price}`,
  usualPrice: "Prix habituel ",
  saving: (share) => `−${share}`,
  stock: "Stock",
  left: (units) => `Plus que ${units}`,
  leftOf: (units, total) => `Il en reste ${units} sur ${total}`,
  toWin: (units) => `${units} à attribuer par tirage`,
  choose: "Choisissez un article",
  chooseUpTo: (limit) => `Faites votre choix (${limit} au maximum)`,
  chooseFirst: "Choisissez d’abord une option.",
  quantity: "Quantité",
  fewer: "Diminuer la quantité",
  more: "Augmenter la quantité",
  badQuantity: (name, most) =>
    `${name}\u00a0: la quantité doit être un nombre entier de 1 à ${most}.`,
  onlyLeft: (units, name) => `${name}\u00a0: il n’en reste que ${units}.`,
  notEnough: (names) => `Désolés, le stock est insuffisant pour\u00a0: ${names}.`,
  tooManyLines: (most) => `Une commande peut contenir au maximum ${most} articles différents.`,
  terms: (limit, time) => `Limite de ${limit} par personne. Vous avez ${time} pour payer.`,
  limits: {
    sale: (limit) => `Limite de ${limit} par personne pour cette vente.`,
    named: (limit, name) => `${name}\u00a0: limite de ${limit} par personne.`,
    owned: (units) => `Vous en avez déjà commandé ${units}.`,
    counted: "Vos commandes précédentes comptent dans cette limite.",
    kinds: { email: "adresse e-mail", card: "carte", address: "adresse postale" },
    countsBy: (kinds) => `La limite s’applique aussi par ${kinds}.`,
    shared: {
      email: "Un autre compte lié à la même boîte mail a déjà participé et compte dans la limite.",
      card: "La limite de cette vente est déjà atteinte avec cette carte.",
      address: "La limite de cette vente est déjà atteinte pour cette adresse.",
    },
  },

  window: {
    products: "Produits",
    all: "Tous les produits",
    more: "Aussi dans cette vente",
    pictures: "Images",
    picture: (number) => `Image ${number}`,
    waitlistOpen: "Liste d’attente",
    someWaitlist: "Liste d’attente pour les articles épuisés",
    inBasket: "Dans le panier",
    ordered: "Commandé",
    absent: "Non proposé",
    chips: { waitlist: "Liste d’attente", all_held: "Retour possible", sold_out: "Épuisé" },
    add: "Ajouter au panier",
    addToWait: "Choisir pour la liste d’attente",
    chooseThis: "Choisir cet article",
    swap: "Prendre plutôt cet article",
    pickFirst: (option) => `Choisissez d’abord\u00a0: ${option}.`,
    noSuchItem: "Cette combinaison n’est pas proposée dans cette vente.",
    added: (name) => `Dans votre panier\u00a0: ${name}.`,
    notAdded: (name) => `Pas encore dans votre panier\u00a0: ${name}.`,
    alreadyHas: (names) => `Votre panier contient déjà\u00a0: ${names}.`,
  },
  basket: {
    title: "Votre panier",
    choice: "Votre choix",
    empty: "Aucun article choisi pour l’instant.",
    room: (units) => `Votre limite vous permet d’en ajouter ${units}.`,
    full: "Vous avez atteint votre limite.",
    remove: "Retirer",
    several: (number) => `${number} articles différents`,
    lostItem: "Un article choisi ne fait plus partie de la vente et a été retiré.",
  },

  winners: "Gagnants",
  noWinners: "Pas encore de gagnant.",
  showAll: (number) => `Tout afficher (${number})`,
  showFewer: "Afficher moins",

  access: {
    early: {
      label: "Accès anticipé",
      member: (time) => `Vous bénéficiez de l’accès anticipé. Ouverture à tous le ${time}.`,
      outsider: (time) =>
        `Les personnes invitées sont prioritaires. Vous y aurez accès le ${time}.`,
      visitor: (time) =>
        `Vous avez une invitation\u00a0? Connectez-vous pour l’accès anticipé. Ouverture à tous le ${time}.`,
    },
    invited: {
      label: "Sur invitation",
      member: () => "Vous avez une invitation pour cette vente.",
      outsider: () => "Cette vente est sur invitation, et ce compte n’en a pas.",
      visitor: () =>
        "Cette vente est sur invitation. Connectez-vous pour savoir si vous en avez une.",
    },
  },

  goneEarly: (time) =>
    `Tout est parti pendant l’accès anticipé. Les éventuels retours en stock seront proposés à tous le ${time}.`,

  buttons: {
    upcoming: "Pas encore ouverte",
    buy: "Acheter",
    enter: "S’inscrire au tirage",
    join: "Rejoindre la liste d’attente",
    paused: "En pause",
    all_held: "Épuisé pour l’instant",
    sold_out: "Épuisé",
    arm: "Acheter à mon tour",
    armed: "Achat prévu à votre tour",
    preview: "Aperçu seulement",
    barred: "Non disponible",
    partly_gone: "En partie épuisé",
    queue_full: "Liste d’attente complète",
    waiting: "Déjà sur la liste d’attente",
    not_invited: "Sur invitation uniquement",
    drawing: "Inscriptions closes",
    drawn: "Tirage terminé",
    ended: "Vente terminée",
  },
  hints: {
    paused: "La boutique a mis la vente en pause. Sa reprise s’affichera ici.",
    all_held:
      "Certaines commandes ne sont pas encore payées\u00a0: des articles peuvent revenir en stock. Cette page s’actualise automatiquement.",
    join: "Les articles qui reviennent en stock vont à la liste d’attente, dans l’ordre. L’inscription est gratuite.",
    queue_full: "Une place peut se libérer. Cette page s’actualise automatiquement.",
    waiting:
      "Vous ne pouvez attendre qu’un choix à la fois. Pour en changer, quittez d’abord la liste d’attente.",
  },
  partlyGone: (names) =>
    `Stock épuisé\u00a0: ${names}. Retirez ce qui est épuisé pour continuer avec le reste.`,
  orWaitForAll: "Ou rejoignez la liste d’attente pour l’ensemble.",
  costsPlace: (choice) =>
    `Avec cet achat, vous atteindriez votre limite et perdriez votre place pour «\u00a0${choice}\u00a0».`,
  placeIsVoid:
    "Vos commandes atteignent votre limite. Tant qu’elles sont maintenues, votre place sur la liste d’attente ne vous apportera rien.",
  cooldown: (time) =>
    `Cette vente impose un délai entre deux tentatives. Vous pourrez réessayer dans ${time}.`,
  interrupted:
    "La page a été rechargée avant la fin de l’opération. Votre choix est conservé\u00a0: réessayez.",
  notGot: (choice) => `Votre nouveau choix n’a pas été pris en compte\u00a0: ${choice}.`,
  enteredBefore: "Vous aviez déjà une inscription, et elle ne peut pas être modifiée.",
  askedBefore:
    "Voici ce que vous aviez déjà demandé, dans un autre onglet ou sur un autre appareil.",
  standing: {
    unknown:
      "Si vous avez ici une commande ou une place, elle ne peut pas encore être affichée. Cette page réessaie automatiquement.",
    stale:
      "Le site est saturé ou injoignable\u00a0: ces informations ne sont peut-être plus à jour. Cette page réessaie automatiquement.",
  },
  buying: "Achat en cours…",
  sending: "Envoi…",
  logInToBuy: "Se connecter pour acheter",
  logInToEnter: "Se connecter pour s’inscrire",
  logInToJoin: "Se connecter pour rejoindre la liste d’attente",
  logInForEntry: "Connectez-vous pour voir votre inscription",
  stopTrying: "Arrêter les tentatives",
  buyAgain: "Acheter à nouveau",
  backToSale: "Retour à la vente",
  earlierOrders: "Voir vos commandes précédentes",
  stillToPay: (choice) => `Encore à payer\u00a0: ${choice}`,
  steps: {
    asking: "",
    checking:
      "En attente de la vérification ci-dessus. Cette page continuera dès qu’elle sera validée.",
    crowded: "Il y a beaucoup de monde. Cette page réessaie pour vous, inutile de la recharger.",
    throttled:
      "Trop de tentatives depuis ce compte ou ce réseau. Cette page reprendra dans un instant.",
    unreachable: "Le site ne répond pas. Cette page réessaie pour vous.",
    unverified:
      "Le service de vérification anti-robots ne répond pas. Cette page réessaie pour vous.",
    sending: "",
    unanswered: "Pas encore de réponse. Cette page renouvelle la demande, sans risque de doublon.",
    pending: "Votre commande est en cours de vérification. Rien n’est encore garanti.",
    offline: "Gardez cette page ouverte. Elle réessaiera dès le retour du réseau.",
  },
  noStorage:
    "Ce navigateur ne peut pas enregistrer votre progression. Gardez cette page ouverte ou consultez ensuite «\u00a0Commandes\u00a0».",
  loginLapsed: "Votre session a expiré. Reconnectez-vous pour continuer.",
  loginEnds: (time) => `Votre session expire le ${time}.`,
  renewLogin: "La renouveler maintenant",
  logInForResult: "Un achat était en cours. Reconnectez-vous pour en connaître le résultat.",
  refusals: {
    sold_out: "Désolés, le stock est insuffisant.",
    limit_reached:
      "Vous dépasseriez la limite par personne. Retrouvez vos achats dans «\u00a0Commandes\u00a0».",
    not_started: "La vente n’a pas encore commencé.",
    paused: "La vente est en pause. Réessayez à sa reprise.",
    ended: "La vente est terminée.",
    link_expired:
      "La tentative a pris trop de temps et rien n’a été acheté. Vous pouvez réessayer.",
    invalid_link: "La tentative n’a pas été acceptée. Vous pouvez réessayer.",
    not_found: "Cette vente ou cet article n’est plus disponible.",
    not_invited: "Cette vente est sur invitation, et ce compte n’en a pas.",
    forbidden:
      "Ce compte ne peut pas participer à cette vente. S’il s’agit d’une erreur, contactez la boutique.",
    challenge_failed: "La vérification anti-robots a échoué. Vous pouvez réessayer.",
    challenge_unavailable:
      "La vérification anti-robots n’a pas pu s’exécuter. Réessayez et, si le problème persiste, désactivez tout bloqueur de contenu pour ce site.",
    not_your_turn: "Ce n’est pas encore votre tour pour ce choix. Vous gardez votre place.",
    invalid_ticket: "Votre place n’a pas pu être confirmée. Cette page la vérifie.",
    waitlist_full: "Désolés, la liste d’attente est complète.",
    already_exists:
      "Vous attendez déjà autre chose. Pour changer, quittez d’abord la liste d’attente.",
    no_waitlist:
      "La liste d’attente est fermée pour le moment. Des articles sont peut-être de nouveau en vente.",
    unauthorized: "Votre session a expiré. Reconnectez-vous pour continuer.",
  },
  refused: (cause) => `L’opération a échoué\u00a0: ${cause}`,

  room: {
    label: "Salle d’attente",
    opens: (time) => `La salle d’attente ouvre le ${time}`,
    stay: "Ouvrez cette page à ce moment-là, ou avant le début de la vente\u00a0: elle prend une place pour vous.",
    logInFirst: "Connectez-vous pour avoir une place dans la file.",
    logIn: "Se connecter pour avoir une place",
    joining: "Attribution de votre place…",
    inRoom: "Vous êtes dans la salle d’attente",
    fair: "Toutes les personnes présentes au début reçoivent une place au hasard\u00a0: arriver tôt ou recharger ne sert à rien.",
    crowded: "Il y a plus de personnes que d’articles\u00a0: il faudra un peu de chance.",
    shuffling: "Attribution des places…",
    inLine: "Vous êtes dans la file",
    keeps: "Recharger la page ne change pas votre place.",
    people: "Personnes présentes",
    place: "Votre place",
    wait: "Attente",
    about: (amount) => `env. ${amount}`,
    soon: "moins d’une minute",
    outlooks: {
      likely: (name) => `${name}\u00a0: il en restera probablement à votre tour.`,
      possible: (name) => `${name}\u00a0: il en restera peut-être à votre tour.`,
      unlikely: (name) => `${name}\u00a0: il n’en restera probablement plus à votre tour.`,
    },
    chooseAnother: "Vous pouvez choisir autre chose sans perdre votre place.",
    mayReturn: "Des articles non payés peuvent revenir en stock, et vous gardez votre place.",
    far: "La liste d’attente est réservée aux personnes qui étaient en tête de file.",
    join: "Les articles qui reviennent en stock vont d’abord à la liste d’attente, dans l’ordre de la file. L’inscription est gratuite.",
    mail: "Vous recevrez un e-mail si l’un d’eux est pour vous.",
    armed:
      "Gardez cette page ouverte\u00a0: elle commande pour vous. Vous pouvez encore changer votre choix.",
    disarm: "Ne pas acheter pour moi",
    move: "Continuer sur un autre appareil",
    moveHow: "Ouvrez-y ce lien, connectez-vous au même compte et refaites votre choix.",
    copy: "Copier le lien",
    copied: "Copié",
    news: {
      moved: "Votre place est maintenant aussi sur cet appareil.",
      foreign:
        "La place de ce lien appartient à un autre compte ou n’est plus valable. Connectez-vous à ce compte, puis rouvrez le lien.",
      lost: "Votre ancienne place n’est plus valable. En voici une nouvelle.",
    },
  },

  draw: {
    label: "Tirage au sort",
    terms: (limit, time) =>
      `L’inscription est gratuite et non modifiable. Limite de ${limit} par personne. Les gagnants ont ${time} pour payer.`,
    title: "Comment se déroule le tirage",
    how: "S’inscrire tôt ou tard ne change rien. À la clôture, la liste des inscriptions est figée et publiée sous pseudonymes, puis classée au hasard.",
    unpaid: "Les articles que les gagnants ne paient pas passent aux suivants du classement.",
    drand: (round) =>
      `La valeur aléatoire provient du tour ${round} de drand, une source publique de hasard. Personne ne peut la connaître avant la clôture des inscriptions.`,
    seed: "Ce tirage utilise une valeur initiale sur laquelle la boutique s’est engagée à l’avance, et non une source publique de hasard. La boutique ne peut pas la modifier, mais peut la connaître\u00a0: la protection vis-à-vis de l’organisateur est donc moindre.",
    frozenLate:
      "La liste a été figée après la publication du tour de la source de hasard\u00a0: l’organisateur a donc pu connaître la valeur aléatoire avant.",
    entries: "Inscriptions",
    winners: "Gagnants",
    at: "Date du tirage",
    commitment: "Empreinte de la valeur initiale",
    listHash: "Empreinte de la liste",
    reveal: "Valeur révélée",
    proof: "Voir la preuve publique",
    verify: "Tout le monde peut recalculer le résultat\u00a0:",
  },
  entryStates: {
    entered: "Enregistrée",
    waiting: "En attente",
    won: "Retenue",
    left: "Retirée",
    lost: "Non retenue",
    excluded: "Exclue",
  },
  entry: {
    entered: {
      title: "Vous participez au tirage",
      detail: "Le résultat s’affichera ici. Conservez le reçu\u00a0: il prouve votre inscription.",
    },
    fetching: { title: "Le tirage a eu lieu", detail: "Chargement de votre résultat…" },
    nextInDraw: {
      title: "Inscription non tirée au sort, mais sur liste d’attente",
      detail:
        "Si un gagnant ne paie pas, ses articles passent à la personne suivante. Si votre tour vient, vous le verrez ici.",
    },
    waiting: {
      title: "Vous êtes sur la liste d’attente",
      detail: "Si votre tour vient, la commande vous sera réservée et s’affichera ici.",
    },
    left: {
      title: "Vous avez quitté la liste d’attente",
      detail: "Votre place est passée à la personne suivante.",
    },
    lostDraw: {
      title: "Pas cette fois",
      detail:
        "Votre inscription n’a pas été tirée au sort et la liste d’attente est close. Vous n’avez rien à payer.",
    },
    lost: {
      title: "Votre tour n’est pas venu",
      detail: "Vous n’êtes plus sur la liste d’attente. Vous n’avez rien à payer.",
    },
    excluded: {
      title: "Votre inscription a été exclue",
      detail: "La boutique a exclu ce compte de la vente. S’il s’agit d’une erreur, contactez-la.",
    },
    wonDraw: "Vous avez gagné au tirage\u00a0!",
    offered: "C’est votre tour\u00a0!",
    place: "Votre place sur la liste d’attente",
    made: "Inscription le",
    joined: "Inscription le",
    rank: "Rang au tirage",
    pseudonym: "Votre pseudonyme",
    download: "Télécharger le reçu d’inscription",
    howToCheck:
      "Après le tirage, cette ligne de commande vérifie que votre inscription y figurait, sans modification\u00a0:",
  },
  placeOf: (place) => `Place n°\u00a0${place}`,
  leave: {
    label: "Quitter la liste d’attente",
    question: "Quitter la liste d’attente\u00a0? Vous ne pourrez pas récupérer cette place.",
    yes: "Oui, quitter",
    no: "Rester",
  },
  leaveUnanswered:
    "Aucune réponse\u00a0: vous êtes peut-être encore sur la liste d’attente. Veuillez réessayer.",

  order: "Votre commande",
  noOrder: "Commande introuvable",
  noOrderDetail: "L’adresse est erronée ou la commande appartient à un autre compte.",
  noOrders: "Aucune commande pour le moment",
  noOrdersDetail: "Vos achats apparaîtront ici.",
  logInForOrders: "Connectez-vous pour voir vos commandes",
  lists: {
    orders: { title: "Achats", older: "Voir les commandes plus anciennes" },
    entries: {
      title: "Tirages et listes d’attente",
      older: "Voir les inscriptions plus anciennes",
    },
  },
  total: "Total",
  orderNumber: "N° de commande",
  placed: "Passée le",
  timeToPay: "Temps restant pour payer",
  timeIsUp: "Le délai de paiement est écoulé. Vérification de votre commande…",
  pay: (total) => `Payer ${total}`,
  noCheckout: "La boutique vous indiquera comment payer.",
  cancel: {
    label: "Annuler la commande",
    question: "Annuler cette commande\u00a0? Son contenu sera remis en vente.",
    yes: "Oui, annuler",
    no: "La garder",
  },
  cancelUnanswered:
    "Aucune réponse\u00a0: la commande n’est peut-être pas annulée. Veuillez réessayer.",
  cancelTooLate: "Cette commande ne peut plus être annulée.",
  states: {
    pending: {
      label: "Non confirmée",
      title: "Vérification de votre commande",
      detail: "Rien n’est encore garanti.",
    },
    held: {
      label: "À payer",
      title: "C’est réservé\u00a0!",
      detail: "Votre commande est réservée. Payez à temps pour la conserver.",
    },
    paid: {
      label: "Payée",
      title: "C’est à vous",
      detail: "Votre paiement a été reçu. La boutique s’occupe de la suite.",
    },
    shipped: {
      label: "Expédiée",
      title: "En route",
      detail: "La boutique a expédié votre commande.",
    },
    expired: {
      label: "Expirée",
      title: "Le délai de paiement est écoulé",
      detail:
        "Plus rien n’est réservé pour cette commande. Si vous venez de payer, cela s’affichera ici.",
    },
    cancelled: {
      label: "Annulée",
      title: "Commande annulée",
      detail: "Plus rien n’est réservé pour cette commande.",
    },
    refund_due: {
      label: "À rembourser",
      title: "La boutique vous doit un remboursement",
      detail: "Votre paiement a été reçu, mais la commande ne peut pas être honorée.",
    },
    refunded: {
      label: "Remboursée",
      title: "Commande remboursée",
      detail: "La boutique a remboursé cette commande.",
    },
    rejected: {
      label: "Non aboutie",
      title: "Cette commande n’a pas abouti",
      detail: "Rien n’a été réservé et vous n’avez rien à payer.",
    },
  },
  otherState: {
    title: "Votre commande",
    detail: "Contactez la boutique au sujet de cette commande.",
  },
  reasons: {
    "cancelled cancelled_by_buyer": "Vous l’avez annulée.",
    "cancelled cancelled_by_operator": "La boutique l’a annulée.",
    "refund_due sold_out": "La réservation avait pris fin et le stock était épuisé.",
    "refund_due limit_reached":
      "La réservation avait pris fin et vous aviez atteint la limite avec une autre commande.",
    "refund_due forbidden": "La réservation avait pris fin et ce compte ne peut plus participer.",
    "refund_due settled": "La réservation avait pris fin et la vente était terminée.",
    "refund_due cancelled_by_operator": "La boutique l’avait annulée.",
  },

  login: {
    withProvider: (name) => `Continuer avec ${name}`,
    withShop: "Utiliser votre compte de la boutique",
    or: "ou",
    address: "Adresse e-mail",
    send: "Recevoir un code",
    crowded: "Le site est très sollicité. Cette page continue d’essayer pour vous.",
    checkMail: "Consultez vos e-mails",
    sentTo: "Un code est en route vers",
    orLink: "Saisissez-le ici ou ouvrez le lien de l’e-mail. Regardez aussi dans vos indésirables.",
    code: "Code",
    shortCode: "Saisissez le code en entier. Il figure dans l’objet de l’e-mail.",
    sendAgain: "Renvoyer un code",
    sentAgain: "Un autre code est en route. Tout code des 10 dernières minutes est valable.",
    anotherAddress: "Changer d’adresse",
    haveCode: "J’ai déjà un code",
    tryAgainIn: (time) => `Vous pourrez réessayer dans ${time}.`,
    faults: {
      badAddress: "Saisissez une adresse e-mail, comme nom@example.com.",
      wrongCode:
        "Ce code est erroné, déjà utilisé ou trop ancien. Tout code inutilisé des 10 dernières minutes est valable. Après plusieurs erreurs, seul le lien de l’e-mail fonctionne encore.",
      throttled: "Il y a eu trop de demandes depuis ce réseau.",
      recipientLimit:
        "Plusieurs codes ont déjà été envoyés à cette adresse. Le dernier est encore valable.",
      shopLimit: "La boutique envoie en ce moment autant de codes qu’elle le peut.",
      busy: "Le site est saturé. Veuillez réessayer dans un instant.",
      noMail: "Cette boutique ne peut pas envoyer de code pour le moment.",
    },
    failures: {
      denied: (name) => `La connexion avec ${name} a été annulée ou refusée.`,
      expired: (name) =>
        `La connexion avec ${name} a pris trop de temps ou a commencé dans un autre navigateur. Veuillez réessayer.`,
      unavailable: (name) =>
        `La connexion avec ${name} ne fonctionne pas pour le moment. Veuillez réessayer dans un instant.`,
    },
    linkFor: "Ce lien vous connecte en tant que",
    replaces: (name) => `La session de ${name} sera fermée.`,
    spentLink: "Ce lien a déjà servi ou date de plus de 10 minutes.",
    newCode: "Demander un nouveau code",
    notMine: "Ce n’est pas mon adresse",
    switchAccount: "Changer de compte",
  },
  reminder: {
    set: "Recevoir un rappel",
    isSet: (address) => `Un rappel est programmé pour ${address}.`,
    undo: "Annuler le rappel",
    faults: {
      busy: "Le site est saturé. Veuillez réessayer dans un instant.",
      started: "La vente commence\u00a0: il est trop tard pour un rappel.",
      noAddress: "Ce compte n’a pas d’adresse e-mail à laquelle envoyer un rappel.",
      unavailable: "Les rappels ne sont pas disponibles pour cette vente.",
    },
  },
  unsubscribe: {
    title: "Arrêter les rappels\u00a0?",
    detail:
      "Tous les rappels prévus pour votre adresse seront annulés. Les e-mails liés à vos commandes ne sont pas concernés.",
    confirm: "Arrêter tous les rappels",
    done: "Vos rappels sont annulés",
    doneDetail: "Vous pouvez en demander un autre sur la page de chaque vente.",
    badLink: "Ce lien ne fonctionne pas",
    badLinkDetail: "Il est peut-être incomplet. Rouvrez-le depuis l’e-mail.",
  },
  shipping: {
    to: (countries) => `Pays de livraison\u00a0: ${countries}.`,
    toMany: (number) => `Livraison dans ${number} pays.`,
    free: "La livraison est gratuite.",
    costs: (price) => `La livraison coûte ${price}.`,
    from: (price) => `Livraison à partir de ${price}.`,
  },
  paying: {
    plusShipping: (total) => `Payer ${total} + livraison`,
    atStripe:
      "Vous payez sur la page de Stripe, qui affiche d’abord les éventuels frais de livraison et taxes.",
    opening: "Ouverture du paiement…",
    reopen: "Revenir à la page de paiement",
    obstacles: {
      stripe: "Stripe, qui traite le paiement, ne répond pas.",
      site: "Le site est saturé ou injoignable.",
    },
    keepsTrying: "Cette page continue d’essayer pour vous.",
    tryLater:
      "Votre commande reste réservée pendant le temps indiqué. Veuillez réessayer dans un instant.",
    changed: "Cette commande ne peut pas être payée pour le moment. Vérification en cours…",
  },
  charge: {
    confirming: "En confirmation",
    fresh: {
      title: "Confirmation de votre paiement",
      detail: "Cela prend en général quelques secondes. Inutile de payer à nouveau.",
    },
    capturing: {
      title: "Confirmation de votre paiement",
      detail:
        "Votre paiement est autorisé et Stripe doit encore le finaliser. La commande vous reste réservée\u00a0: ne payez pas à nouveau. Le résultat s’affichera ici et dans vos commandes.",
    },
    unreported: {
      title: "Pas encore de réponse de Stripe",
      detail:
        "Stripe n’a signalé aucun paiement pour cette commande. Si vous avez payé, ne payez pas à nouveau\u00a0: cette page continue de vérifier, et le débit n’a lieu que si vous obtenez la commande.",
    },
    nothing: "Rien n’a été débité.",
    declined: "Le paiement n’a pas abouti et rien n’a été débité.",
    pageClosed: "La page de paiement s’est fermée et rien n’a été débité.",
    released: {
      title: "Cette commande n’a pas abouti",
      detail:
        "Rien n’a été débité pour ce paiement. Votre banque peut l’afficher en attente pendant quelques jours.",
    },
    releases: {
      limit_reached: "Vous aviez déjà atteint la limite de cette vente avec une autre commande.",
      sold_out: "La réservation avait pris fin avant votre paiement et le stock était épuisé.",
      settled: "La réservation avait pris fin avant votre paiement et la vente était terminée.",
      forbidden: "Ce compte ne peut plus participer à cette vente.",
      cancelled_by_operator: "La boutique avait annulé la commande.",
    },
    refunding: {
      label: "Remboursement en cours",
      title: "Votre remboursement est en cours",
      detail: "La somme est en cours de restitution sur votre moyen de paiement.",
    },
    refunded: {
      label: "Remboursée",
      title: "Commande remboursée",
      detail:
        "La somme a été restituée sur votre moyen de paiement. Votre banque peut mettre quelques jours à l’afficher.",
    },
    refund_failed: {
      label: "À rembourser",
      title: "La boutique vous doit un remboursement",
      detail:
        "Le remboursement n’a pas abouti. La boutique peut le voir. Contactez-la si vous restez sans nouvelles.",
    },
  },
  receipt: {
    shipping: "Livraison",
    tax: "Taxes",
    taxIncluded: "Dont taxes",
    charged: "Débité",
    refunded: "Remboursé",
    refundedInAll: "Total remboursé",
    carrier: "Transporteur :",
    trackingNumber: "N° de suivi :",
    track: "Suivre le colis",
    shipTo: "Adresse de livraison",
  },
  free: {
    entry: "L’inscription est gratuite et non modifiable.",
    waiting:
      "Si des articles reviennent et que votre tour vient, ils sont à vous et vous le verrez ici.",
    won: {
      label: "Confirmée",
      detail: "Votre commande est confirmée. La boutique s’occupe de la suite.",
    },
    takenBack: {
      label: "Annulée",
      title: "Commande annulée",
      detail: "La boutique a annulé cette commande.",
    },
  },
};
