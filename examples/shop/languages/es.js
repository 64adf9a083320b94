// Spanish. Model-written, and not checked by a native speaker.

/** @type {import("../language.js").Words} */
export default {
  shop: "Tienda de demostración",
  toSales: "Ir a las ventas",
  home: {
    welcome: "Te damos la bienvenida",
    notLoggedIn: "No has iniciado sesión en la tienda.",
    orders: "Tus pedidos, tal como los webhooks de Doorbuster los comunicaron a la tienda:",
    noOrders: "La tienda no tiene constancia de pedidos tuyos.",
    logOut: "Cerrar sesión en la tienda",
  },
  login: {
    title: "Iniciar sesión",
    accounts:
      "Hay 1000 cuentas de demostración. Usa un teléfono del {first} al {last}, con la contraseña «{password}». Hasta el {lastMember} son del grupo «{group}», con acceso anticipado.",
    phone: "Número de teléfono",
    password: "Contraseña",
    wrong: "El teléfono o la contraseña no son correctos.",
    noAnswer: "La tienda no ha respondido. Inténtalo de nuevo.",
    handingOver: "Te llevamos a la venta",
    proceed: "Continuar",
  },
  checkout: {
    title: "Pago",
    total: "Total",
    heldUntil:
      "Paga antes del {time} para asegurar tus artículos. Después podrían ir a otra persona y se te devolvería el pago.",
    test: "Este es un pago de prueba.",
    noMoney: "No se pide tarjeta ni se mueve dinero.",
    pay: "Hacer un pago de prueba de {amount}",
    retry:
      "La tienda no ha podido comprobar tu pedido, así que no ha cobrado nada. Inténtalo de nuevo.",
    nothingCharged: "No se ha cobrado nada.",
    toOrder: "Volver a tu pedido",
    tryAgain: "Reintentar",
    unconfirmed: {
      title: "Aún sin confirmar",
      text: "La tienda tiene tu pago de prueba de {amount}, pero aún no ha podido confirmarlo con la venta. Si lo reintentas, no pagarás dos veces.",
    },
    unchecked: {
      title: "Ahora no se puede comprobar tu pedido",
      text: "La venta no responde, así que la tienda no sabe si este pedido está pagado o sigue reservado. No aceptará pagos hasta saberlo.",
    },
    notYours: {
      title: "Inicia sesión para ver este pedido",
      text: "Solo se abre con la cuenta que lo hizo.",
    },
  },
  outcomes: {
    paid: {
      title: "Pagado",
      text: "Tu pago de {amount} está confirmado.",
    },
    shipped: {
      title: "En camino",
      text: "Tu pago de {amount} está confirmado y el pedido ya se ha enviado.",
    },
    expired: {
      title: "El plazo de pago ha terminado",
      text: "Los artículos ya no están reservados para ti.",
    },
    cancelled: {
      title: "Este pedido se ha cancelado",
      text: "Ya no se puede pagar.",
    },
    refund_due: {
      title: "Tienes un reembolso pendiente",
      text: "Tu pago de {amount} llegó después de terminar la reserva y el pedido no se puede servir. Una tienda real te devolvería ahora el dinero.",
    },
    refunded: {
      title: "Reembolsado",
      text: "Se te ha devuelto el pago de {amount}.",
    },
    other: {
      title: "Este pedido no se puede pagar aquí",
      text: "Su página en la venta tiene más detalles.",
    },
  },
  reasons: {
    cancelled_by_buyer: "Lo has cancelado tú.",
    cancelled_by_operator: "La tienda ha cancelado el pedido.",
    sold_out: "Los artículos han ido a otras personas.",
    limit_reached: "Has alcanzado el límite con otro pedido.",
    forbidden: "Esta cuenta no puede comprar en esta venta.",
    settled: "La venta ha terminado.",
  },
  states: {
    held: "pendiente de pago",
    paid: "pagado",
    shipped: "enviado",
    expired: "caducado",
    cancelled: "cancelado",
    refund_due: "por reembolsar",
    refunded: "reembolsado",
    other: "ver la venta",
  },
  problems: {
    notFound: {
      title: "Página no encontrada",
      text: "La tienda no tiene esa página.",
    },
    foreignForm: {
      title: "Solicitud rechazada",
      text: "Solo se aceptan formularios de {origin}.",
    },
    tooLarge: {
      title: "Demasiado grande",
      text: "Una solicitud puede tener {bytes} bytes como máximo.",
    },
    fault: {
      title: "Algo ha salido mal",
      text: "La causa está en el registro de la tienda.",
    },
    badReturn: {
      title: "Enlace incorrecto",
      text: "El return_to del enlace debe ser una ruta del sitio de la venta, como /sales/spring-drop.",
    },
    badLink: {
      title: "Este enlace de pago no es válido",
      text: "Está incompleto o se ha modificado. Ábrelo de nuevo desde tu pedido.",
    },
    oldLink: {
      title: "Este enlace de pago es demasiado antiguo",
      text: "En tus pedidos de la venta puedes ver qué pasó con él.",
    },
    deletedOrder: {
      title: "Este pedido ya no existe",
      text: "La venta no tiene constancia de él, así que no se puede pagar.",
    },
  },
  sizeGuide: {
    title: "Guía de tallas",
    tops: "Sudaderas y camisetas, en centímetros",
    size: "Talla",
    chest: "Pecho",
    length: "Largo",
    caps: "La talla de una gorra es el contorno de tu cabeza en centímetros, justo encima de las orejas. Entre dos tallas, elige la mayor.",
  },
  terms: {
    title: "Condiciones",
    paragraphs: [
      "Esto es una demostración. No se vende ni se envía nada, y no se mueve dinero.",
      "Un pedido reserva sus artículos hasta que termina el plazo de pago. Cada venta indica el máximo por persona.",
    ],
  },
  privacy: {
    title: "Privacidad",
    paragraphs: [
      "Las cuentas son ficticias. La tienda usa una sola cookie, para tu sesión, y lo olvida todo al detenerse.",
      "La venta recibe el identificador, el nombre y los grupos de tu cuenta, nunca tu teléfono ni tu contraseña.",
    ],
  },
};
