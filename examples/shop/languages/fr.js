// French. Model-written, and not checked by a native speaker.

/** @type {import("../language.js").Words} */
export default {
  shop: "Boutique de démonstration",
  toSales: "Voir les ventes",
  home: {
    welcome: "Bienvenue",
    notLoggedIn: "Vous n’avez pas de session ouverte dans la boutique.",
    orders:
      "Vos commandes, telles que les webhooks de Doorbuster les ont signalées à la boutique :",
    noOrders: "La boutique n’a connaissance d’aucune de vos commandes.",
    logOut: "Se déconnecter de la boutique",
  },
  login: {
    title: "Se connecter",
    accounts:
      "Il y a 1 000 comptes de démonstration. Utilisez un numéro de {first} à {last}, avec le mot de passe « {password} ». Jusqu’à {lastMember}, ils font partie du groupe « {group} », qui a un accès anticipé.",
    phone: "Numéro de téléphone",
    password: "Mot de passe",
    wrong: "Le numéro ou le mot de passe est incorrect.",
    noAnswer: "La boutique n’a pas répondu. Veuillez réessayer.",
    handingOver: "Redirection vers la vente",
    proceed: "Continuer",
  },
  checkout: {
    title: "Paiement",
    total: "Total",
    heldUntil:
      "Payez avant le {time} pour garder vos articles. Ensuite, ils pourront être vendus à quelqu’un d’autre, et votre paiement serait remboursé.",
    test: "Ceci est un paiement test.",
    noMoney: "Aucune carte n’est demandée et aucun argent ne circule.",
    pay: "Faire un paiement test de {amount}",
    retry:
      "La boutique n’a pas pu vérifier votre commande et n’a donc pris aucun paiement. Veuillez réessayer.",
    nothingCharged: "Rien n’a été débité.",
    toOrder: "Retour à votre commande",
    tryAgain: "Réessayer",
    unconfirmed: {
      title: "Pas encore confirmé",
      text: "La boutique a reçu votre paiement test de {amount}, mais n’a pas encore pu le confirmer auprès de la vente. Réessayer ne vous fera pas payer deux fois.",
    },
    unchecked: {
      title: "Impossible de vérifier votre commande",
      text: "La vente ne répond pas : la boutique ignore si cette commande est payée ou encore réservée. Elle n’accepte aucun paiement d’ici là.",
    },
    notYours: {
      title: "Connectez-vous pour voir cette commande",
      text: "Elle n’est visible que par le compte qui l’a passée.",
    },
  },
  outcomes: {
    paid: {
      title: "Commande payée",
      text: "Votre paiement de {amount} est confirmé.",
    },
    shipped: {
      title: "Commande expédiée",
      text: "Votre paiement de {amount} est confirmé et la commande a été expédiée.",
    },
    expired: {
      title: "Le délai de paiement est écoulé",
      text: "Les articles ne vous sont plus réservés.",
    },
    cancelled: {
      title: "Cette commande a été annulée",
      text: "Elle ne peut plus être payée.",
    },
    refund_due: {
      title: "Un remboursement est dû",
      text: "Votre paiement de {amount} est arrivé après la fin de la réservation et la commande ne peut pas être honorée. Une vraie boutique vous rembourserait maintenant.",
    },
    refunded: {
      title: "Commande remboursée",
      text: "Votre paiement de {amount} a été remboursé.",
    },
    other: {
      title: "Cette commande ne peut pas être payée ici",
      text: "Sa page sur le site de la vente en dit plus.",
    },
  },
  reasons: {
    cancelled_by_buyer: "Vous l’avez annulée.",
    cancelled_by_operator: "La boutique a annulé la commande.",
    sold_out: "Les articles ont été attribués à d’autres personnes.",
    limit_reached: "Vous avez atteint la limite avec une autre commande.",
    forbidden: "Ce compte ne peut pas acheter dans cette vente.",
    settled: "La vente est terminée.",
  },
  states: {
    held: "à payer",
    paid: "payée",
    shipped: "expédiée",
    expired: "expirée",
    cancelled: "annulée",
    refund_due: "à rembourser",
    refunded: "remboursée",
    other: "voir la vente",
  },
  problems: {
    notFound: {
      title: "Page introuvable",
      text: "Cette page n’existe pas dans la boutique.",
    },
    foreignForm: {
      title: "Demande refusée",
      text: "Seuls les formulaires de {origin} sont acceptés.",
    },
    tooLarge: {
      title: "Demande trop volumineuse",
      text: "Une demande ne peut pas dépasser {bytes} octets.",
    },
    fault: {
      title: "Une erreur s’est produite",
      text: "La cause figure dans le journal de la boutique.",
    },
    badReturn: {
      title: "Lien incorrect",
      text: "Le return_to du lien doit être un chemin du site de la vente, comme /sales/spring-drop.",
    },
    badLink: {
      title: "Ce lien de paiement n’est pas valide",
      text: "Il est incomplet ou a été modifié. Rouvrez-le depuis votre commande.",
    },
    oldLink: {
      title: "Ce lien de paiement est trop ancien",
      text: "Vos commandes sur le site de la vente indiquent ce qu’il en est.",
    },
    deletedOrder: {
      title: "Cette commande n’existe plus",
      text: "La vente n’en a aucune trace, elle ne peut donc pas être payée.",
    },
  },
  sizeGuide: {
    title: "Guide des tailles",
    tops: "Sweats et t-shirts, en centimètres",
    size: "Taille",
    chest: "Tour de poitrine",
    length: "Longueur",
    caps: "La taille d’une casquette est votre tour de tête en centimètres, juste au-dessus des oreilles. Entre deux tailles, prenez la plus grande.",
  },
  terms: {
    title: "Conditions",
    paragraphs: [
      "Ceci est une démonstration. Rien n’est vendu ni expédié, et aucun argent ne circule.",
      "Une commande réserve ses articles jusqu’à la fin du délai de paiement. Chaque vente indique la quantité permise par personne.",
    ],
  },
  privacy: {
    title: "Confidentialité",
    paragraphs: [
      "Les comptes sont fictifs. La boutique dépose un seul cookie, pour votre session, et oublie tout quand elle s’arrête.",
      "La vente reçoit l’identifiant, le nom et les groupes de votre compte, jamais votre numéro ni votre mot de passe.",
    ],
  },
};
