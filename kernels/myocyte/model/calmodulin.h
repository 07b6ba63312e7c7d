/* Calmodulin (CaM) signalling. Concentrations are in uM. Rate constants are published per second,
 * hence PER_S. Each named flux is the net rate of one reversible reaction. */

#define PER_S 1e-3

/* Calcium binds to CaM in two pairs, against 135 mM of potassium and up to 1 mM of magnesium. */
#define K_ON_PAIR_1                                                                                \
    (10 * PER_S / (0.0025 * (1 + 135 / 0.94 - MG_IN / 0.012) * (1 + 135 / 8.1 + MG_IN / 0.022)))
#define K_ON_PAIR_2                                                                                \
    (500 * PER_S / (0.128 * (1 + 135 / 0.64 + MG_IN / 0.0014) * (1 + 135 / 13.0 - MG_IN / 0.153)))
#define K_ON_ANCHOR (0.007 * PER_S)
#define K_OFF_ANCHOR_CA_FREE (1.4e-3 * PER_S)
#define K_OFF_ANCHOR (1.4e-5 * PER_S)

/* Each compartment's totals. */
#define ANCHORS(c) ((c) == DYAD ? 0.0 : 24.2)
#define CAMKII(c) ((c) == DYAD ? 120.0 : 0.099516)
#define CALCINEURIN(c) ((c) == DYAD ? 3.617508 : 0.003)
#define PHOSPHATASE(c) ((c) == DYAD ? 96.5 : 0.57)

/* Each of the next four functions takes the squared calcium concentration, and returns the rate
 * at which it binds pairs of calcium ions. The first sets free CaM's rates; the others add. */

EQUATION real free_calmodulin(const Calmodulin *y, real Ca2, Calmodulin *rate)
{
    const real pair_1 = K_ON_PAIR_1 * Ca2 * y->C0 - 10 * PER_S * y->C2;
    const real pair_2 = K_ON_PAIR_2 * Ca2 * y->C2 - 500 * PER_S * y->C4;

    rate->C0 = -pair_1;
    rate->C2 = pair_1 - pair_2;
    rate->C4 = pair_2;
    return pair_1 + pair_2;
}

EQUATION real anchored_calmodulin(const Calmodulin *y, int c, real Ca2, Calmodulin *rate)
{
    const real vacant = ANCHORS(c) - y->B0 - y->B2 - y->B4;
    const real pair_1 = binding(K_ON_PAIR_1, Ca2, y->B0, 0.1 * PER_S, y->B2);
    const real pair_2 = binding(K_ON_PAIR_2, Ca2, y->B2, 500 * PER_S, y->B4);
    const real takes_0 = binding(K_ON_ANCHOR, vacant, y->C0, K_OFF_ANCHOR_CA_FREE, y->B0);
    const real takes_2 = binding(K_ON_ANCHOR, vacant, y->C2, K_OFF_ANCHOR, y->B2);
    const real takes_4 = binding(K_ON_ANCHOR, vacant, y->C4, K_OFF_ANCHOR, y->B4);

    rate->B0 = takes_0 - pair_1;
    rate->B2 = takes_2 + pair_1 - pair_2;
    rate->B4 = takes_4 + pair_2;
    rate->C0 = rate->C0 - takes_0;
    rate->C2 = rate->C2 - takes_2;
    rate->C4 = rate->C4 - takes_4;
    return pair_1 + pair_2;
}

EQUATION real calcineurin(const Calmodulin *y, int c, real Ca2, Calmodulin *rate)
{
    const constant k_on = 46 * PER_S, k_off = 0.0013 * PER_S;
    const real vacant = CALCINEURIN(c) - y->N - y->N0 - y->N2 - y->N4;
    const real own_pair = binding(2 * PER_S, Ca2, vacant, PER_S, y->N);
    const real pair_1 = binding(K_ON_PAIR_1, Ca2, y->N0, 10 * PER_S / 165, y->N2);
    const real pair_2 = binding(K_ON_PAIR_2, Ca2, y->N2, 10 * PER_S / 2508, y->N4);
    const real takes_0 = binding(k_on, y->N, y->C0, 165 * 2508 * k_off, y->N0);
    const real takes_2 = binding(k_on, y->N, y->C2, 2508 * k_off, y->N2);
    const real takes_4 = binding(k_on, y->N, y->C4, k_off, y->N4);

    rate->N = own_pair - takes_0 - takes_2 - takes_4;
    rate->N0 = takes_0 - pair_1;
    rate->N2 = takes_2 + pair_1 - pair_2;
    rate->N4 = takes_4 + pair_2;
    rate->C0 = rate->C0 - takes_0;
    rate->C2 = rate->C2 - takes_2;
    rate->C4 = rate->C4 - takes_4;
    return own_pair + pair_1 + pair_2;
}

/* By protein phosphatase 1, of a fraction T of the kinase. */
EQUATION real dephosphorylation(int c, real T)
{
    return 1.72 * PER_S * PHOSPHATASE(c) / CAMKII(c) * saturation(T, 11.5 / CAMKII(c));
}

/* CaMKII. Its fluxes are fractions of its subunits. */
EQUATION real kinase(const Calmodulin *y, int c, real Ca2, Calmodulin *rate)
{
    const constant k_on = 2.2 * PER_S / 0.0335;
    const real active = y->P4 + y->T4 + y->T2 + y->T0, vacant = 1 - y->P2 - active;
    const real takes_2 = binding(k_on, y->C2, vacant, 5 * k_on, y->P2);
    const real takes_4 = binding(k_on, y->C4, vacant, 2.2 * PER_S, y->P4);
    const real pair_2 = binding(K_ON_PAIR_2, Ca2, y->P2, 3.35 * PER_S, y->P4);
    const real autophosphorylation =
        (0.055 * PER_S + (0.0074 * PER_S + 0.015 * PER_S * active) * active) * active * y->P4;
    const real T_takes_2 = binding(k_on, y->C2, y->T0, 5 * k_on, y->T2);
    const real T_takes_4 = binding(k_on, y->C4, y->T0, 0.0022 * PER_S, y->T4);
    const real T_pair_2 = binding(K_ON_PAIR_2, Ca2, y->T2, 0.00335 * PER_S, y->T4);
    const real undone_4 = dephosphorylation(c, y->T4), undone_2 = dephosphorylation(c, y->T2);

    rate->P2 = takes_2 - pair_2 + undone_2;
    rate->P4 = takes_4 + pair_2 - autophosphorylation + undone_4;
    rate->T4 = T_takes_4 + T_pair_2 + autophosphorylation - undone_4;
    rate->T2 = T_takes_2 - T_pair_2 - undone_2;
    rate->T0 = -T_takes_4 - T_takes_2 - dephosphorylation(c, y->T0);
    rate->C2 = rate->C2 - CAMKII(c) * (takes_2 + T_takes_2);
    rate->C4 = rate->C4 - CAMKII(c) * (takes_4 + T_takes_4);
    return CAMKII(c) * (pair_2 + T_pair_2);
}

/* Returns the calcium that the network gives back to compartment c, in mM/ms. */
EQUATION real calmodulin_network(const Cell *y, int c, Cell *rate)
{
    const real Ca2 = SQUARE(1000 * y->Ca[c]);
    real pairs = free_calmodulin(&y->cam[c], Ca2, &rate->cam[c]);

    pairs = pairs + anchored_calmodulin(&y->cam[c], c, Ca2, &rate->cam[c]);
    pairs = pairs + calcineurin(&y->cam[c], c, Ca2, &rate->cam[c]);
    pairs = pairs + kinase(&y->cam[c], c, Ca2, &rate->cam[c]);
    return -2e-3 * pairs;
}

/* Moves one form of free CaM out of the subsarcolemmal space: into the dyad by binding to the
 * anchors there, and into the cytosol by diffusion. The volumes are this model's own. */
EQUATION void calmodulin_exchange(real into_dyad, real sub_minus_cytosol, real *dyad_rate,
                                  real *sub_rate, real *cytosol_rate)
{
    const constant dyad = 1.779e-14, sub = 6.6013e-13, cytosol = 2.1454e-11, diffusion = 8.587e-15;

    *dyad_rate = *dyad_rate + into_dyad;
    *sub_rate = *sub_rate - dyad / sub * into_dyad - diffusion / sub * sub_minus_cytosol;
    *cytosol_rate = *cytosol_rate + diffusion / cytosol * sub_minus_cytosol;
}

EQUATION void calmodulin_signalling(const Cell *y, Cell *rate, real released[3])
{
    const Calmodulin *d = &y->cam[DYAD], *s = &y->cam[SUB], *i = &y->cam[CYTOSOL];
    Calmodulin *dd = &rate->cam[DYAD], *ds = &rate->cam[SUB], *di = &rate->cam[CYTOSOL];
    const real held = d->C0 + d->C2 + d->C4 + d->B0 + d->B2 + d->B4 + d->N0 + d->N2 + d->N4 +
                      CAMKII(DYAD) * (d->P2 + d->P4 + d->T4 + d->T2);
    const real vacant = 1.54 / 8.293e-4 - held;

    released[DYAD] = calmodulin_network(y, DYAD, rate);
    released[SUB] = calmodulin_network(y, SUB, rate);
    released[CYTOSOL] = calmodulin_network(y, CYTOSOL, rate);
    calmodulin_exchange(binding(K_ON_ANCHOR, vacant, s->C0, K_OFF_ANCHOR_CA_FREE, d->C0),
                        s->C0 - i->C0, &dd->C0, &ds->C0, &di->C0);
    calmodulin_exchange(binding(K_ON_ANCHOR, vacant, s->C2, K_OFF_ANCHOR, d->C2), s->C2 - i->C2,
                        &dd->C2, &ds->C2, &di->C2);
    calmodulin_exchange(binding(K_ON_ANCHOR, vacant, s->C4, K_OFF_ANCHOR, d->C4), s->C4 - i->C4,
                        &dd->C4, &ds->C4, &di->C4);
}
